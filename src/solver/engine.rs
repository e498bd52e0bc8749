//! What every engine is given, and what it gives back.

use super::config::Config;
use super::search::Search;
use super::stats::{Activity, Stats};
use super::store::Store;
use super::threads::Threads;
use crate::budget::Budget;
use crate::kernel::Answer;
use crate::policy::PlanId;
use crate::proof::Term;

/// What the engines share while they work on a question. Each adds its statistics as it goes.
pub struct Context {
    pub config: Config,
    pub budget: Budget,
    pub threads: Threads,
    /// The work that a question's tables may take besides the work limit, and what they may once that has not sufficed.
    pub table_work: [Option<u64>; 2],
    pub stats: Stats,
}

impl Context {
    /// Runs a search that may take `ticks`.
    pub fn search<R>(
        &mut self,
        store: &Store<'_>,
        (activity, ticks): (Activity, f64),
        job: impl FnOnce(&mut Search<'_>) -> R,
    ) -> R {
        let mut search = Search::new(store, self.budget.turn(ticks as u64));
        let result = job(&mut search);
        self.stats += &search.stats;
        self.stats.add_ticks(activity, search.meter.ticks());
        result
    }
}

/// An engine's result for one action.
#[derive(Clone)]
pub struct Finding {
    /// The kernel's enclosure of the gain, which is exact if its ends meet.
    pub answer: Answer,
    /// A policy that attains the lower end, and the proof of the upper end. The graph of beliefs spells these out only
    /// for a certificate.
    pub reasons: Option<(PlanId, Term)>,
}
