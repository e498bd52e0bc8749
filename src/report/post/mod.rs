//! The experiments of Ran Wei's post "On the Exploration-Exploitation Tradeoff and Identifying Epistemic Actions in
//! POMDPs" (2023), redone with exact values.

mod claims;
mod experiments;
mod logic;
mod noisy_claims;
mod page;
mod published;

use experiments::Experiments;

use super::{Report, ReportSettings};
use crate::error::Result;

/// Which of the post's experiments to redo.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PostScope {
    /// All three environments.
    Everything,
    /// The T-maze and the invisible goal, which take a moment and are always exact.
    WithoutNoisyGrid,
}

impl Report {
    /// The report on the post's experiments and claims. The limits apply to the noisy grid alone.
    pub fn of_post(scope: PostScope, settings: &ReportSettings) -> Result<Self> {
        page::compose(&Experiments::conduct(scope, settings)?, &settings.command)
    }
}
