//! The noisy grid: the goal is known, but the agent's own cell is read through Gaussian noise.

use dashu_int::UBig;
use itertools::iproduct;

use super::gaussian::rounded_tail;
use super::grid_world::{GridWorld, ORIGIN};
use super::{Builtin, Settings};
use crate::error::{Error, Result, excerpt};
use crate::model::{Belief, Cell, Distribution, Index, Model, Observation};
use crate::number::Exact;

pub(super) const MODEL: Builtin = Builtin {
    name: "noisy-grid",
    summary: "the goal is known, but the agent reads its own cell through noise",
    parameters: &[
        ("size", "5", "cells along each side"),
        ("width", "size", "cells from left to right"),
        ("height", "size", "cells from bottom to top"),
        ("start", "x0y0", "the cell where the agent truly starts"),
        ("goal", "top right", "the cell that pays"),
        ("reading", "start", "the first reading, or none"),
        ("sigma", "1", "the standard deviation of a reading, in cells"),
        ("resolution", "1000", "Gaussian tails are rounded to multiples of 1/resolution"),
        ("reward", "1", "the reward on the goal"),
    ],
    make,
};

const MAX_RESOLUTION: u64 = 10u64.pow(18);

fn make(settings: &Settings) -> Result<Model> {
    let corner = settings.corner(1)?;
    let (start, goal) = (settings.cell("start", corner, ORIGIN)?, settings.cell("goal", corner, corner)?);
    if start == goal {
        return Err(Error::new(format!("the agent starts off the goal, but both are {goal}")));
    }
    let (sigma, resolution) = (settings.number("sigma")?, settings.whole("resolution", 1..=MAX_RESOLUTION)?);
    if sigma < Exact::ZERO {
        return Err(settings.refuse("sigma", "at least 0"));
    }
    let reward = settings.number("reward")?;
    let world = GridWorld { corner, goals: vec![goal], start, cue: None };

    let offsets = 1..=corner.x.max(corner.y);
    let tails = offsets.map(|offset| rounded_tail(offset, &sigma, resolution)).collect::<Result<Vec<_>>>()?;
    let [across, along] = [corner.x, corner.y].map(|last| axis_readings(last, &tails, resolution));
    let weight = |cell: Cell, read: Cell| UBig::from(across[cell.x][read.x]) * along[cell.y][read.y];
    let emission = |_, cell: Cell| {
        let possible = |row: &[u64]| (0..row.len()).filter(|read| row[*read] > 0).collect::<Vec<_>>();
        let readings = iproduct!(possible(&along[cell.y]), possible(&across[cell.x])).map(|(y, x)| Cell { x, y });
        let weights = readings.map(|read| (Observation::new(world.position(read)), weight(cell, read)));
        Distribution::from_weights(weights.collect()).expect("each axis sums to the resolution")
    };

    let unread = settings.text("reading").eq_ignore_ascii_case("none");
    let reading = if unread { None } else { Some(settings.cell("reading", corner, start)?) };
    let likelihood = |cell| (world.state(0, cell), reading.map_or(UBig::ONE, |read| weight(cell, read)));
    let belief = Belief::from_weights(world.cells().filter(|cell| *cell != goal).map(likelihood).collect())
        .ok_or_else(|| settings.refuse("reading", "possible from a cell off the goal"))?;

    let observations = world.cells().map(|cell| cell.to_string()).collect();
    let payoff = |_, cell| if cell == goal { reward.clone() } else { Exact::ZERO };
    let mut model = world.build(observations, belief, emission, payoff)?;
    model.origin.notes.push(format!(
        "This model is a quantisation of Gaussian noise with sigma {}: each reading is rounded to a cell, \
         and each tail probability to a multiple of 1/{resolution}.",
        excerpt(&sigma.to_string())
    ));
    Ok(model)
}

/// The chances of each reading on an axis from 0 to `last`, indexed `[cell][reading]`, out of `resolution`.
///
/// `tails[d − 1]` is the chance of an offset of at least d. The ends take all that falls beyond them.
fn axis_readings(last: usize, tails: &[u64], resolution: u64) -> Vec<Vec<u64>> {
    let at_least = |cell: usize, read: usize| match read {
        0 => resolution,
        _ if read > last => 0,
        _ if read > cell => tails[read - cell - 1],
        _ => resolution - tails[cell - read],
    };
    (0..=last).map(|cell| (0..=last).map(|read| at_least(cell, read) - at_least(cell, read + 1)).collect()).collect()
}
