//! Tables written as statements with wildcards, where the last statement to cover a cell wins.
//!
//! `.pomdp` and POMDPX both work this way. Wildcards are never expanded: a statement is filed under its pattern, and a
//! row looks up only the patterns that could cover it. So time and memory follow the file and the non-zero entries.

mod chances;
mod memo;
mod patterns;
mod rewards;

pub(super) use chances::ChanceLayers;
pub(super) use memo::Memo;
pub(super) use patterns::{Axis, Point, Role};
pub(super) use rewards::{RewardLayers, fold_rewards};

use crate::error::{Error, Result};
use crate::model::RowRule;
use crate::model::limits::Size;

/// The most steps spent on overlapping statements and on folding rewards, beyond the few that every row takes.
const MAX_STEPS: usize = 50_000_000;

/// What reading one file has used up so far.
pub(super) struct Ledger {
    pub rule: RowRule,
    /// The entries in the file.
    pub written: Size,
    /// The entries in the model.
    pub built: Size,
    steps: usize,
}

impl Ledger {
    pub fn new(rule: RowRule) -> Self {
        Self { rule, written: Size::default(), built: Size::default(), steps: 0 }
    }

    fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        if self.steps <= MAX_STEPS {
            return Ok(());
        }
        Err(Error::new(format!(
            "resolving the wildcards and folding the rewards is past the limit of {MAX_STEPS} steps"
        )))
    }
}
