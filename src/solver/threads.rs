//! When and how a search is shared between threads.
//!
//! Threads share one store. They change the order of the work, and so which bounds are found on the way, but never an
//! exact value.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Threads start once a question has taken this many ticks. On less they cost more than they save.
pub const TICKS_BEFORE_THREADS: u64 = 1 << 22;

/// A search that takes this many ticks is worth sharing.
pub const HEAVY_TICKS: u64 = 15_000;

pub struct Threads {
    wanted: Option<usize>,
    /// Started on first use, and `None` when there is to be only one thread.
    pool: OnceLock<Option<ThreadPool>>,
    /// The fewest steps left at which a search has been heavy.
    heavy_steps: AtomicUsize,
}

impl Threads {
    pub fn new(wanted: Option<usize>) -> Self {
        Self { wanted, pool: OnceLock::new(), heavy_steps: AtomicUsize::new(usize::MAX) }
    }

    pub fn may_be_several(&self) -> bool {
        self.wanted != Some(1)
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

    /// Whether this thread takes siblings last to first. Siblings often lead to the same beliefs, and two threads that
    /// took them in one order would do the same work in step.
    pub fn goes_backwards() -> bool {
        rayon::current_thread_index().is_some_and(|index| index % 2 == 1)
    }
}
