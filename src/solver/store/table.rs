//! A stage's table: for each action, a vector whose product with any belief is at most the action's total loss there.
//!
//! A sweep publishes a higher table beside the old one, so other threads can search meanwhile. Both are true bounds,
//! and a search may read either.

use std::collections::BTreeMap;

use super::Store;
use super::stage::Stage;
use crate::solver::budget::Meter;
use crate::solver::lanes::Vectors;
use crate::solver::term::Term;

#[derive(Clone)]
pub struct Table {
    pub rows: Vectors,
    /// Why the entries that beat the informed bound hold, by (state, action). Kept only for certificates.
    pub tightened: BTreeMap<(u32, u32), Term>,
}

impl From<Vectors> for Table {
    fn from(rows: Vectors) -> Self {
        Self { rows, tightened: BTreeMap::new() }
    }
}

impl Store<'_> {
    /// Raises `table` to the informed bound over the table after `stage`.
    pub fn inform(&self, table: &mut Table, stage: &Stage, meter: &mut Meter<'_>) {
        let after = (&*stage.losses, self.stage(stage.next).table());
        self.simd.dispatch(
            #[inline(always)]
            || self.floats.raise_to_informed(&mut table.rows, after, !stage.sees(), self.rounding, meter),
        );
    }

    /// Raises one entry of a table to `lower`, which `term` proves.
    pub fn tighten(&self, table: &mut Table, (state, action): (usize, usize), lower: f64, term: Term) {
        if lower > table.rows.get(action, state) {
            table.rows.set(action, state, lower);
            if self.records.is_some() {
                table.tightened.insert((state as u32, action as u32), term);
            }
        }
    }

    /// Drops the tables that sweeps have outdone, and gives their bytes.
    pub fn drop_old_tables(&mut self) -> usize {
        let replace = |stage: &mut Stage| Some(std::mem::replace(&mut stage.table, stage.swept.take()?).rows.bytes());
        self.stages.iter_mut().filter_map(replace).sum()
    }
}
