//! The T-maze: a cue away from the goals shows which of them pays.

use super::grid_world::GridWorld;
use super::{Builtin, Settings};
use crate::error::Result;
use crate::model::{Cell, Distribution, Index, Model, Observation};
use crate::number::Exact;

pub(super) const MODEL: Builtin = Builtin {
    name: "t-maze",
    summary: "a cue at the bottom shows which top corner pays",
    parameters: &[
        ("size", "3", "cells along each side"),
        ("width", "size", "cells from left to right"),
        ("height", "size", "cells from bottom to top"),
        ("start", "top middle", "the starting cell"),
        ("cue", "bottom middle", "the cell that shows the cue"),
        ("prior", "1/2", "the chance that the goal is on the left"),
        ("accuracy", "1", "the chance that the cue is right"),
        ("reward", "1", "the reward on the goal"),
        ("wrong-reward", "-10", "the reward on the other top corner"),
    ],
    make,
};

fn make(settings: &Settings) -> Result<Model> {
    let corner = settings.corner(2)?;
    let start = settings.cell("start", corner, Cell { x: corner.x / 2, y: corner.y })?;
    let cue = settings.cell("cue", corner, Cell { x: corner.x / 2, y: 0 })?;
    let (left, accuracy) = (settings.probability("prior")?, settings.probability("accuracy")?);
    let (reward, wrong_reward) = (settings.number("reward")?, settings.number("wrong-reward")?);
    let world = GridWorld { corner, goals: vec![Cell { x: 0, y: corner.y }, corner], start, cue: Some(cue) };

    let plain_cells = world.cells().filter(|cell| *cell != cue).map(|cell| cell.to_string());
    let observations = plain_cells.chain(["cue-left", "cue-right"].map(String::from)).collect();
    let emission = |goal: usize, cell| {
        let position = world.position(cell);
        if cell != cue {
            return Distribution::certain(Observation::new(position - usize::from(position > world.position(cue))));
        }
        let sign = |side: usize| Observation::new(world.area() - 1 + side);
        let chances = vec![(sign(goal), accuracy.clone()), (sign(1 - goal), Exact::ONE - &accuracy)];
        Distribution::from_masses(chances).expect("the two chances sum to 1")
    };
    let payoff = |goal, cell| match world.goals.iter().position(|end| *end == cell) {
        Some(end) if end == goal => reward.clone(),
        Some(_) => wrong_reward.clone(),
        None => Exact::ZERO,
    };
    world.build(observations, world.known_start(vec![left.clone(), Exact::ONE - left]), emission, payoff)
}
