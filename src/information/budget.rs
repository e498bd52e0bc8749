//! Holds work outside the search to the solver's limits.

use std::time::{Duration, Instant};

use crate::model::Integers;
use crate::number::words;
use crate::solver::{Solver, Stop};

/// Below this many bytes nothing is counted against the memory limit, whose default takes time to find.
const FREE_BYTES: u64 = 1 << 16;

/// Units of work between two looks at the clock.
const CHECK_INTERVAL: u64 = 1 << 10;

/// What one task has spent. It counts as one question for the work limit, and may hold a third of the memory.
#[derive(Debug, Default)]
pub(crate) struct Budget {
    work: u64,
    checked_at: u64,
    deadline: Option<Instant>,
    bytes: u64,
    byte_limit: Option<u64>,
}

impl Budget {
    /// A budget that also ends after `time`, to leave some of the solver's for other tasks.
    pub fn within(time: Option<Duration>) -> Self {
        Self { deadline: time.and_then(|time| Instant::now().checked_add(time)), ..Self::default() }
    }

    /// Counts `units` of work, and checks every limit but memory.
    pub fn spend(&mut self, solver: &Solver, units: usize) -> Result<(), Stop> {
        self.work += units as u64;
        if solver.limits().work.is_some_and(|limit| self.work > limit) {
            return Err(Stop::WorkLimit);
        }
        if self.work - self.checked_at < CHECK_INTERVAL {
            return Ok(());
        }
        self.checked_at = self.work;
        solver.expired().or_else(|| solver.limits().monitor.stop(self.deadline)).map_or(Ok(()), Err)
    }

    /// The model over common denominators.
    pub fn integers(&mut self, solver: &Solver) -> Result<Integers, Stop> {
        Integers::new(solver.model(), |common| self.spend(solver, words(common)))
    }

    /// Counts `bytes` more as held.
    pub fn hold(&mut self, solver: &Solver, bytes: usize) -> Result<(), Stop> {
        self.bytes += bytes as u64;
        if self.bytes > FREE_BYTES && self.bytes > *self.byte_limit.get_or_insert_with(|| solver.memory_limit() / 3) {
            return Err(Stop::MemoryLimit);
        }
        Ok(())
    }

    /// Counts `bytes` as no longer held.
    pub fn release(&mut self, bytes: usize) {
        self.bytes = self.bytes.saturating_sub(bytes as u64);
    }
}

/// The bytes that a number of so many `words` takes on the heap, with the allocator's overhead.
pub(crate) fn heap_bytes(words: usize) -> usize {
    if words <= 2 { 0 } else { 9 * words + 32 }
}
