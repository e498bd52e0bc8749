//! The tiger problem: listen at a price, or open one of two doors.

use super::{Builtin, Settings};
use crate::error::Result;
use crate::model::{Model, ModelBuilder};
use crate::number::{Exact, Literal};

pub(super) const MODEL: Builtin = Builtin {
    name: "tiger",
    summary: "listen at a price, or open one of two doors",
    parameters: &[
        ("prior", "1/2", "the chance that the tiger is on the left at the start"),
        ("accuracy", "17/20", "the chance of hearing the tiger on its true side"),
        ("listen-reward", "-1", "the reward for listening"),
        ("reward", "10", "the reward for opening the safe door"),
        ("wrong-reward", "-100", "the reward for opening the tiger's door"),
    ],
    make,
};

fn make(settings: &Settings) -> Result<Model> {
    const SIDES: [&str; 2] = ["tiger-left", "tiger-right"];
    let with_complement = |name| settings.probability(name).map(|p| [p.clone(), Exact::ONE - p].map(Literal::from));
    let (prior, [right, wrong]) = (with_complement("prior")?, with_complement("accuracy")?);
    let reward = |name| settings.number(name).map(Literal::from);

    let mut tiger = ModelBuilder::new(SIDES, ["listen", "open-left", "open-right"], SIDES)?;
    tiger.discount("19/20")?;
    for (side, chance) in prior.into_iter().enumerate() {
        tiger.start(side, chance)?.transition(side, "listen", side, 1)?;
        tiger.emission("listen", side, side, &right)?.emission("listen", side, 1 - side, &wrong)?;
        tiger.reward(side, "listen", reward("listen-reward")?)?;
        for (door, open) in ["open-left", "open-right"].into_iter().enumerate() {
            tiger.reward(side, open, reward(if door == side { "wrong-reward" } else { "reward" })?)?;
            for any in SIDES {
                tiger.transition(side, open, any, "0.5")?.emission(open, side, any, "0.5")?;
            }
        }
    }
    tiger.build()
}
