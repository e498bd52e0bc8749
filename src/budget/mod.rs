//! Counts work and memory against the limits.
//!
//! Work is counted in ticks of about a nanosecond. The count depends only on what was computed, so on one thread a
//! work limit stops a run at the same point every time.

mod limits;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

pub use limits::{Limits, Monitor, Stop};

/// Ticks in one of the units that users see.
pub const TICKS_PER_UNIT: u64 = 32;

/// Ticks between two looks at the shared counters and the clock.
pub const TICKS_PER_CHECK: u64 = 1 << 14;

/// Any machine has this many bytes, so a smaller run does not ask the system.
const ALWAYS_AVAILABLE: u64 = 16 << 20;

/// The limits that every thread shares.
#[derive(Debug)]
pub struct Budget {
    pub deadline: Option<Instant>,

    pub monitor: Monitor,
    memory_limit: OnceLock<u64>,
    /// It may hold one part in this many of that.
    memory_parts: u64,
    memory: AtomicU64,
    is_full: AtomicBool,
    /// Ticks spent on the current question, and where that must end.
    spent: AtomicU64,
    work_end: u64,
    /// Ticks before the deadline that are kept for work on the answers.
    reserved: AtomicU64,
}

impl Budget {
    /// The time limit starts now.
    pub fn new(limits: &Limits) -> Self {
        let mut budget = Self {
            deadline: limits.time.and_then(|time| Instant::now().checked_add(time)),
            monitor: limits.monitor.clone(),
            memory_limit: limits.memory.map_or_else(OnceLock::new, OnceLock::from),
            memory_parts: 1,
            memory: AtomicU64::new(0),
            is_full: AtomicBool::new(false),
            spent: AtomicU64::new(0),
            work_end: 0,
            reserved: AtomicU64::new(0),
        };
        budget.begin(budget.deadline, limits.work);
        budget
    }

    /// For a task beside the search, which ends by `deadline`. It has the whole work limit, and a third of the memory.
    pub fn for_task(limits: &Limits, deadline: Option<Instant>) -> Self {
        Self { deadline, memory_parts: 3, ..Self::new(limits) }
    }

    /// Counts `units` of a task's work, and looks at every limit but memory.
    pub fn spend(&self, units: usize) -> Result<(), Stop> {
        let ticks = (units as u64).saturating_mul(TICKS_PER_UNIT);
        let before = self.spent.fetch_add(ticks, Relaxed);
        (before + ticks <= self.work_end).ok_or(Stop::WorkLimit)?;
        let is_due = before % TICKS_PER_CHECK + ticks >= TICKS_PER_CHECK;
        is_due.then(|| self.monitor.stop(self.deadline)).flatten().map_or(Ok(()), Err)
    }

    /// Counts `bytes` that a task keeps. However low the limit, it may keep a little.
    pub fn keep(&self, bytes: usize) -> Result<(), Stop> {
        self.hold(bytes);
        (self.memory_used() <= 1 << 16 || self.fits(0)).ok_or(Stop::MemoryLimit)
    }

    /// Starts a question that must be answered by `deadline`, with so many units of `work`.
    pub fn begin(&mut self, deadline: Option<Instant>, work: Option<u64>) {
        (self.deadline, self.work_end) =
            (deadline, work.map_or(u64::MAX, |units| units.saturating_mul(TICKS_PER_UNIT)));
        (*self.spent.get_mut(), *self.reserved.get_mut(), *self.is_full.get_mut()) = (0, 0, false);
    }

    /// Runs `job` with so many units of `work` of its own, which do not count against the question's.
    pub fn apart<R>(&mut self, work: Option<u64>, job: impl FnOnce(&Self) -> R) -> R {
        let (spent, work_end) = (self.spent(), self.work_end);
        self.work_end = work.map_or(u64::MAX, |units| units.saturating_mul(TICKS_PER_UNIT).saturating_add(spent));
        let result = job(self);
        self.work_end = work_end.saturating_add(self.spent() - spent);
        result
    }

    pub fn spent(&self) -> u64 {
        self.spent.load(Relaxed)
    }

    pub fn ticks_left(&self) -> u64 {
        self.work_end.saturating_sub(self.spent())
    }

    /// Whether neither time nor work is limited.
    pub fn is_endless(&self) -> bool {
        self.deadline.is_none() && self.work_end == u64::MAX
    }

    /// Counts down to the nearer limit on work or time, in ticks or nanoseconds. With neither, it starts very high.
    pub fn countdown(&self) -> f64 {
        let time =
            self.deadline_less(0).map(|deadline| deadline.saturating_duration_since(Instant::now()).as_nanos() as f64);
        (self.work_end.min(1 << 52) as f64 - self.spent() as f64).min(time.unwrap_or(f64::MAX))
    }

    /// A meter that runs out only at a limit.
    pub fn meter(&self) -> Meter<'_> {
        self.turn(u64::MAX)
    }

    /// A meter that never runs out, for work that an answer cannot do without.
    pub fn unlimited(&self) -> Meter<'_> {
        Meter::new(self, None)
    }

    /// A meter that also runs out once all threads together have spent `ticks` more.
    pub fn turn(&self, ticks: u64) -> Meter<'_> {
        Meter::new(self, Some(self.spent().saturating_add(ticks).min(self.work_end)))
    }

    /// Whether there is time for `ticks` of reducing a long fraction, which cannot be interrupted. Subtracting and
    /// printing it will take as long again, so that much is kept back.
    pub fn reserve_for_reduction(&self, ticks: usize) -> bool {
        let ticks = ticks as u64;
        let is_affordable = ticks < TICKS_PER_CHECK || self.monitor.stop(self.deadline_less(2 * ticks)).is_none();
        self.reserved.fetch_add(if is_affordable { ticks } else { 0 }, Relaxed);
        is_affordable
    }

    /// The deadline, less the time that is reserved and `ticks` more.
    fn deadline_less(&self, ticks: u64) -> Option<Instant> {
        let early = Duration::from_nanos(self.reserved.load(Relaxed).saturating_add(ticks));
        self.deadline.map(|deadline| deadline.checked_sub(early).unwrap_or_else(Instant::now))
    }

    pub fn memory_limit(&self) -> u64 {
        self.memory_limit.get_or_init(|| Limits::default().memory_or_default()) / self.memory_parts
    }

    pub fn memory_used(&self) -> u64 {
        self.memory.load(Relaxed)
    }

    /// Whether `bytes` more would stay within the memory limit.
    pub fn fits(&self, bytes: usize) -> bool {
        let total = self.memory_used().saturating_add(bytes as u64);
        (self.memory_limit.get().is_none() && total <= ALWAYS_AVAILABLE) || total <= self.memory_limit()
    }

    /// Like [`fits`](Self::fits), for bytes that the question cannot do without. Once false, it stays false, although
    /// working memory is given back as the search unwinds.
    pub fn demand(&self, bytes: usize) -> bool {
        if !self.fits(bytes) {
            self.is_full.store(true, Relaxed);
        }
        !self.is_full.load(Relaxed)
    }

    /// Counts `bytes` as held until they are released.
    pub fn hold(&self, bytes: usize) {
        self.memory.fetch_add(bytes as u64, Relaxed);
    }

    pub fn release(&self, bytes: usize) {
        self.memory.update(Relaxed, Relaxed, |used| used.saturating_sub(bytes as u64));
    }

    /// The limit that has been reached.
    pub fn stop(&self) -> Option<Stop> {
        let memory = || (!self.demand(0)).then_some(Stop::MemoryLimit);
        let work = || (self.ticks_left() == 0).then_some(Stop::WorkLimit);
        self.monitor.stop(self.deadline_less(0)).or_else(memory).or_else(work)
    }
}

/// One thread's count. It reports in batches, since the shared counters are slow to write.
pub struct Meter<'a> {
    pub budget: &'a Budget,
    /// The budget's count at which this turn is over. `None` if it never is.
    end: Option<u64>,
    /// Every tick so far, and those of them that the budget has been told of.
    ticks: u64,
    reported: u64,
    unreported_bytes: usize,
    /// Bytes that are given back with this meter.
    borrowed: usize,
    exhausted: bool,
}

impl<'a> Meter<'a> {
    fn new(budget: &'a Budget, end: Option<u64>) -> Self {
        let exhausted = end.is_some_and(|end| budget.spent() >= end);
        Self { budget, end, ticks: 0, reported: 0, unreported_bytes: 0, borrowed: 0, exhausted }
    }

    /// Makes a meter for another thread, on the same turn.
    pub fn fork(&self) -> impl FnOnce() -> Self + Send + use<'a> {
        let (budget, end) = (self.budget, self.end);
        move || Self::new(budget, end)
    }

    /// Takes in the ticks of a fork, which has reported them already.
    pub fn join(&mut self, ticks: u64) {
        (self.ticks, self.reported) = (self.ticks + ticks, self.reported + ticks);
        self.report();
    }

    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Whether the turn is over or a limit has been reached. Once true, it stays true.
    pub fn exhausted(&self) -> bool {
        self.exhausted
    }

    #[inline]
    pub fn charge(&mut self, ticks: usize) {
        self.ticks += ticks as u64;
        if self.ticks - self.reported >= TICKS_PER_CHECK {
            self.report();
        }
    }

    /// Like [`charge`](Self::charge), and `None` once the meter has run out.
    #[inline]
    pub fn spend(&mut self, ticks: usize) -> Option<()> {
        self.charge(ticks);
        (!self.exhausted).then_some(())
    }

    /// Counts memory that is kept, and the time that it takes to fill.
    pub fn hold(&mut self, bytes: usize) {
        self.unreported_bytes += bytes;
        self.charge(bytes / 2);
    }

    /// Counts working memory of `bytes` in all. The most that was ever in use is held for as long as this meter.
    pub fn work_in(&mut self, bytes: usize) {
        self.unreported_bytes += bytes.saturating_sub(self.borrowed);
        self.borrowed = self.borrowed.max(bytes);
    }

    #[cold]
    fn report(&mut self) {
        self.flush();
        self.exhausted |= self.end.is_some_and(|end| self.budget.spent() >= end || self.budget.stop().is_some());
    }

    fn flush(&mut self) {
        let ticks = self.ticks - std::mem::replace(&mut self.reported, self.ticks);
        self.budget.hold(std::mem::take(&mut self.unreported_bytes));
        self.budget.spent.fetch_add(ticks, Relaxed);
        self.budget.monitor.add_work(ticks / TICKS_PER_UNIT);
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        self.flush();
        self.budget.release(self.borrowed);
    }
}

/// Runs one level of a recursion whose depth grows with the horizon, moving to the heap before the stack runs out.
#[inline(always)]
pub fn grow_stack<R>(level: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reduction_starts_only_if_there_is_time_for_it_twice() {
        const HOUR: Duration = Duration::from_secs(3600);
        let budget = Budget::new(&Limits { time: Some(10 * HOUR), ..Limits::none() });
        let hours = |count: u32| (count * HOUR).as_nanos() as usize;
        assert!(budget.reserve_for_reduction(hours(3)) && budget.stop().is_none());
        assert!(!budget.reserve_for_reduction(hours(4)));
    }
}
