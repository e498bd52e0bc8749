//! When and how a search is shared between threads.
//!
//! Threads share one store. They change the order of the work, and so which bounds are found on the way, but never an
//! exact value.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// A search that takes this many ticks is worth sharing.
const HEAVY_TICKS: u64 = 15_000;

/// Jobs kept waiting, so that a thread that finishes one need not sleep.
const SPARE_JOBS: usize = 6;

pub struct Threads {
    wanted: Option<usize>,
    /// Started on first use, and `None` when there is to be only one thread.
    pool: OnceLock<Option<ThreadPool>>,
    /// The fewest steps left at which a search has been heavy.
    heavy_steps: AtomicUsize,
    /// The searches that are running or waiting for a thread.
    jobs: AtomicUsize,
}

impl Threads {
    pub fn new(wanted: Option<usize>) -> Self {
        Self { wanted, pool: OnceLock::new(), heavy_steps: AtomicUsize::new(usize::MAX), jobs: AtomicUsize::new(1) }
    }

    /// Runs `work` in the pool if that is `allowed` and there is one, and tells it which.
    pub fn run<R: Send>(&self, allowed: bool, work: impl FnOnce(bool) -> R + Send) -> R {
        let start = || {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            let threads = self.wanted.map_or(cores, |threads| threads.min(cores.max(2)));
            (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).build().ok())?
        };
        match allowed.then(|| self.pool.get_or_init(start)) {
            Some(Some(pool)) => pool.install(|| work(true)),
            _ => work(false),
        }
    }

    pub fn note_search(&self, steps: usize, ticks: u64) {
        if ticks > HEAVY_TICKS && steps < self.heavy_steps.load(Relaxed) {
            self.heavy_steps.store(steps, Relaxed);
        }
    }

    /// Whether the searches one step after `steps` may be worth sharing.
    pub fn is_heavy(&self, steps: usize) -> bool {
        steps > self.heavy_steps.load(Relaxed)
    }

    /// Whether to share out the parts of a search with `steps` left, where searches take `typical_ticks`. While there
    /// are jobs enough, siblings are better searched in turn, where each can use what the last has found.
    #[inline]
    pub fn wants_work(&self, steps: usize, typical_ticks: impl FnOnce() -> Option<u64>) -> bool {
        self.is_heavy(steps)
            && self.jobs.load(Relaxed) < rayon::current_num_threads() + SPARE_JOBS
            && typical_ticks().is_none_or(|ticks| ticks > HEAVY_TICKS / 4)
    }

    /// Whether this thread takes siblings last to first. Siblings often lead to the same beliefs, and two threads that
    /// took them in one order would do the same work in step.
    pub fn goes_backwards() -> bool {
        rayon::current_thread_index().is_some_and(|index| index % 2 == 1)
    }

    /// Does `job` for each item on any free thread, and adds up the results.
    pub fn fork<T: Send>(&self, items: &mut [T], job: impl Fn(&mut T) -> u64 + Sync) -> u64 {
        let unfinished = AtomicUsize::new(items.len());
        self.jobs.fetch_add(items.len() - 1, Relaxed);
        let run = |item: &mut T| {
            let result = job(item);
            // The last job to finish hands its place back to the caller.
            if unfinished.fetch_sub(1, Relaxed) > 1 {
                self.jobs.fetch_sub(1, Relaxed);
            }
            result
        };
        let jobs = items.par_iter_mut().with_max_len(1);
        if Self::goes_backwards() { jobs.rev().map(run).sum() } else { jobs.map(run).sum() }
    }
}
