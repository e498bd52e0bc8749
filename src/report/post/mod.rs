//! The experiments of Ran Wei's post "On the Exploration-Exploitation Tradeoff and Identifying Epistemic Actions in
//! POMDPs" (2023), redone with exact values.

mod claims;
mod experiments;
mod logic;
mod noisy_claims;
mod page;
mod published;

use experiments::Experiments;
pub use experiments::PostScope;

use super::{Report, ReportSettings};
use crate::error::Result;

impl Report {
    /// The report on the post's experiments and claims. The limits apply to the noisy grid alone.
    pub fn of_post(scope: PostScope, settings: &ReportSettings) -> Result<Self> {
        page::compose(&Experiments::conduct(scope, settings)?, &settings.command)
    }
}
