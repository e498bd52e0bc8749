//! The invisible goal: the agent learns where the goal is only by standing on it.

use itertools::Itertools;

use super::grid_world::{GridWorld, ORIGIN};
use super::{Builtin, Settings};
use crate::error::Result;
use crate::model::{Cell, Distribution, Index, Model, Observation};
use crate::number::Exact;

pub(super) const MODEL: Builtin = Builtin {
    name: "invisible-goal",
    summary: "the goal is in one of three corners, and shows only when reached",
    parameters: &[
        ("size", "4", "cells along each side"),
        ("width", "size", "cells from left to right"),
        ("height", "size", "cells from bottom to top"),
        ("start", "x0y0", "the starting cell"),
        ("goals", "the other corners, clockwise", "the cells that may hold the goal, between commas"),
        ("prior", "equal", "the chance of each goal, between commas"),
        ("reward", "1", "the reward on the goal"),
    ],
    make,
};

fn make(settings: &Settings) -> Result<Model> {
    let corner = settings.corner(2)?;
    let other_corners = || vec![Cell { x: 0, y: corner.y }, corner, Cell { x: corner.x, y: 0 }];
    let goals = settings.cells("goals", corner)?.unwrap_or_else(other_corners);
    if !goals.iter().all_unique() {
        return Err(settings.refuse("goals", "different cells"));
    }
    let (prior, reward) = (settings.chances("prior", goals.len())?, settings.number("reward")?);
    let world = GridWorld { corner, goals, start: settings.cell("start", corner, ORIGIN)?, cue: None };

    let found = world.goals.iter().map(|goal| format!("goal-{goal}"));
    let observations = world.cells().map(|cell| cell.to_string()).chain(found).collect();
    let emission = |goal: usize, cell| {
        let seen = if cell == world.goals[goal] { world.area() + goal } else { world.position(cell) };
        Distribution::certain(Observation::new(seen))
    };
    let payoff = |goal: usize, cell| if cell == world.goals[goal] { reward.clone() } else { Exact::ZERO };
    world.build(observations, world.known_start(prior), emission, payoff)
}
