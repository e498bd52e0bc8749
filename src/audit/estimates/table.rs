//! What a table of estimates holds.

use crate::audit::Answer;
use crate::model::{Belief, History};

/// A solver's estimates at some beliefs. Columns are matched by name; `docs/audit.md` lists them.
#[derive(Debug, Clone)]
pub struct EstimateTable {
    pub(super) file: String,
    pub(super) entries: Vec<Entry>,
    /// The most decimal places in any written probability.
    pub(super) decimals: usize,
    pub(super) notes: Vec<String>,
}

/// Where a row says that it is.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Address {
    pub steps_left: Option<usize>,
    pub history: Option<History>,
    pub belief: Option<Belief>,
}

/// One answer: a row, or a row for each action.
#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub line: usize,
    pub address: Address,
    pub answer: Answer,
}

impl EstimateTable {
    /// The most steps left in any row, if the table has such a column.
    pub fn horizon(&self) -> Option<usize> {
        self.entries.iter().filter_map(|entry| entry.address.steps_left).max()
    }

    /// How far a written probability may be from the true one. Single precision sets the floor.
    pub(super) fn rounding(&self) -> f64 {
        if self.decimals == 0 { 0.0 } else { 0.1f64.powi(self.decimals.min(6) as i32) }
    }
}
