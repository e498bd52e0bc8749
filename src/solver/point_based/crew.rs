//! Runs a batch of jobs, on all the threads of the pool if there is one. The results do not depend on the threads.

use rayon::prelude::*;

use crate::budget::{Budget, Meter};

#[derive(Clone, Copy)]
pub struct Crew<'a> {
    pub budget: &'a Budget,
    pub is_parallel: bool,
}

/// Fewer ticks than this are not worth waking another thread.
const SHARED_TICKS: usize = 100_000;

impl<'a> Crew<'a> {
    /// The same, but on one thread if the batch takes only so many `ticks`.
    pub fn for_ticks(self, ticks: usize) -> Self {
        Self { is_parallel: self.is_parallel && ticks >= SHARED_TICKS, ..self }
    }

    /// Each job gets working space of type `S`, and a meter that runs out at a limit.
    pub fn map<T: Send, S: Default, R: Send>(
        self,
        items: impl IntoIterator<Item = T>,
        job: impl Fn(T, &mut S, &mut Meter<'a>) -> R + Sync,
    ) -> Vec<R> {
        let (start, run) = (
            || (S::default(), self.budget.meter()),
            |(space, meter): &mut (S, Meter<'a>), item| job(item, space, meter),
        );
        if self.is_parallel {
            return items.into_iter().collect::<Vec<_>>().into_par_iter().map_init(start, run).collect();
        }
        let mut own = start();
        items.into_iter().map(|item| run(&mut own, item)).collect()
    }

    pub fn threads(self) -> usize {
        if self.is_parallel { rayon::current_num_threads() } else { 1 }
    }

    pub fn is_stopped(self) -> bool {
        self.budget.stop().is_some()
    }
}

/// Runs a block with the widest vector instructions that the processor has.
macro_rules! vectorised {
    ($layout:expr, $block:expr) => {
        $layout.vectorised(
            #[inline(always)]
            || $block,
        )
    };
}
pub(super) use vectorised;
