//! What a run may spend, and how a caller watches or stops it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// What a [`Solver`](crate::Solver) may spend. Reaching a limit turns unfinished values into enclosures.
#[derive(Debug, Clone)]
pub struct Limits {
    /// Wall-clock time over the solver's whole life. The default is 60 s.
    pub time: Option<Duration>,
    /// Units of search work for each question put to the solver. Unlike the clock, this repeats exactly.
    pub work: Option<u64>,
    /// Bytes for the search. `None`, the default, is half of what the process may use.
    pub memory: Option<u64>,
    /// Worker threads. `None`, the default, is one for each core.
    pub threads: Option<usize>,
    /// Ends a question once every value, and every difference of two, is enclosed this narrowly. `None`, the default,
    /// asks for exact values at a finite horizon, and for 10⁻⁹ at an infinite one.
    pub precision: Option<f64>,
    /// Lets another thread watch or interrupt the work.
    pub monitor: Monitor,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Some(Duration::from_secs(60)),
            work: None,
            memory: None,
            threads: None,
            precision: None,
            monitor: Monitor::default(),
        }
    }
}

impl Limits {
    /// No limit on time or work.
    pub fn none() -> Self {
        Self { time: None, ..Self::default() }
    }

    /// The memory limit in bytes, asking the system when none is set.
    pub(crate) fn memory_or_default(&self) -> u64 {
        self.memory.unwrap_or_else(|| crate::model::available_memory() / 2)
    }

    /// The work limit for what must be finished before there is any answer: the solver's tables, or an agent's plan.
    /// It is generous, so that a small limit still gives a useful answer on an ordinary model.
    pub(crate) fn preparation_work(&self) -> Option<u64> {
        const LEAST: u64 = 10_000_000;
        const TIMES: u64 = 4;
        self.work.map(|units| units.saturating_mul(TIMES).max(LEAST))
    }

    /// A limit on work instead of the clock, for repeatable enclosures.
    pub fn work(units: u64) -> Self {
        Self { work: Some(units), ..Self::none() }
    }
}

/// Why a value was left as an enclosure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    /// [`Limits::time`] ran out.
    TimeLimit,
    /// [`Limits::work`] ran out.
    WorkLimit,
    /// [`Limits::memory`] ran out.
    MemoryLimit,
    /// [`Monitor::interrupt`] was called.
    Interrupted,
    /// Every value is as narrow as [`Limits::precision`] asks. This alone is a success.
    Precision,
    /// At an infinite horizon, floats can narrow a value no further, and no exact one was found.
    RoundingLimit,
}

/// A handle on running work. Clones share their state.
#[derive(Debug, Clone, Default)]
pub struct Monitor(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    interrupted: AtomicBool,
    work: AtomicU64,
    value: Mutex<Option<(f64, f64)>>,
}

impl Monitor {
    /// Asks the work to stop soon and return what it has.
    pub fn interrupt(&self) {
        self.0.interrupted.store(true, Ordering::Relaxed);
    }

    /// Whether [`interrupt`](Self::interrupt) has been called.
    pub fn is_interrupted(&self) -> bool {
        self.0.interrupted.load(Ordering::Relaxed)
    }

    /// The units of search work done so far.
    pub fn work_done(&self) -> u64 {
        self.0.work.load(Ordering::Relaxed)
    }

    /// About where the bounds on V stand in the current question, once there are any. They are for display only.
    pub fn value(&self) -> Option<(f64, f64)> {
        *self.0.value.lock()
    }

    pub(crate) fn show_value(&self, bounds: Option<(f64, f64)>) {
        *self.0.value.lock() = bounds;
    }

    /// Whether the work has been interrupted, or `deadline` has passed.
    pub(crate) fn stop(&self, deadline: Option<Instant>) -> Option<Stop> {
        if self.is_interrupted() {
            return Some(Stop::Interrupted);
        }
        deadline.is_some_and(|deadline| Instant::now() >= deadline).then_some(Stop::TimeLimit)
    }

    pub(crate) fn add_work(&self, units: u64) {
        self.0.work.fetch_add(units, Ordering::Relaxed);
    }
}
