//! The pool of threads, which starts only when a question has shown itself worth it.

use std::sync::{Arc, OnceLock};

use rayon::{ThreadPool, ThreadPoolBuilder};

#[derive(Clone)]
pub struct Threads {
    wanted: Option<usize>,
    /// `None` inside when there is to be only one thread.
    pool: Arc<OnceLock<Option<ThreadPool>>>,
}

impl Threads {
    pub fn new(wanted: Option<usize>) -> Self {
        Self { wanted, pool: Arc::default() }
    }

    /// Runs `work` in the pool if that is `worth_it` and there is one, and tells it which.
    pub fn run<R: Send>(&self, worth_it: bool, work: impl FnOnce(bool) -> R + Send) -> R {
        let start = || {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            let threads = self.wanted.map_or(cores, |threads| threads.min(cores.max(2)));
            (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).build().ok())?
        };
        match worth_it.then(|| self.pool.get_or_init(start)) {
            Some(Some(pool)) => pool.install(|| work(true)),
            _ => work(false),
        }
    }
}
