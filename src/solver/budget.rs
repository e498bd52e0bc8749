//! Counts work and memory against the limits.
//!
//! Work is counted in ticks of about a nanosecond. The count depends only on what was computed, so on one thread a
//! work limit stops a search at the same point every time.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::{Limits, Monitor, Stop};

/// Ticks in one of the units that users see.
pub const TICKS_PER_UNIT: u64 = 32;

/// Ticks between two looks at the shared counters and the clock.
pub const TICKS_PER_CHECK: u64 = 1 << 14;

/// Any machine has this many bytes, so a smaller search does not ask the system.
const ALWAYS_AVAILABLE: u64 = 16 << 20;

/// Each kind of gamble may lose one tick in this many.
const TICKS_PER_LOST: u64 = 5;

/// Work that saves far more if it succeeds, and is lost if it fails.
#[derive(Clone, Copy)]
pub enum Gamble {
    OuterPoint,
    Simplex,
}

/// Permission for one gamble.
pub struct Stake {
    gamble: Gamble,
    lost_before: u64,
}

/// The limits that every thread shares.
pub struct Budget {
    pub deadline: Option<Instant>,
    /// When an attempt that may fail must give way to the next.
    pub give_up_at: Option<Instant>,
    monitor: Monitor,
    memory_limit: OnceLock<u64>,
    memory: AtomicU64,
    is_full: AtomicBool,
    is_answered: AtomicBool,
    /// Ticks spent on the current question.
    spent: AtomicU64,
    /// Those of them that each kind of gamble has lost.
    lost: [AtomicU64; 2],
    /// Ticks before the deadline that are kept for work on the answers.
    reserved: AtomicU64,
}

impl Budget {
    pub fn new(limits: &Limits) -> Self {
        Self {
            deadline: None,
            give_up_at: None,
            monitor: limits.monitor.clone(),
            memory_limit: limits.memory.map_or_else(OnceLock::new, OnceLock::from),
            memory: AtomicU64::new(0),
            is_full: AtomicBool::new(false),
            is_answered: AtomicBool::new(false),
            spent: AtomicU64::new(0),
            lost: Default::default(),
            reserved: AtomicU64::new(0),
        }
    }

    /// Starts a question that must be answered by `deadline`.
    pub fn begin(&mut self, deadline: Option<Instant>) {
        (self.deadline, self.give_up_at, self.lost) = (deadline, None, Default::default());
        (*self.spent.get_mut(), *self.is_full.get_mut(), *self.is_answered.get_mut()) = (0, false, false);
    }

    /// Whether there is time for `ticks` of reducing long fractions, which cannot be interrupted. Subtracting and
    /// printing them will take as long again, so that much is kept back from the search.
    pub fn reserve_for_reduction(&self, ticks: usize) -> bool {
        let ticks = ticks as u64;
        let is_affordable = ticks < TICKS_PER_CHECK || self.monitor.stop(self.deadline_less(2 * ticks)).is_none();
        self.reserved.fetch_add(if is_affordable { ticks } else { 0 }, Relaxed);
        is_affordable
    }

    /// Whether the question itself must end. An attempt that has found its answers need not give way any more.
    pub fn is_out_of_time(&self) -> bool {
        self.monitor.stop(self.deadline_less(0)).is_some()
    }

    pub fn free_reserved_time(&mut self) {
        *self.reserved.get_mut() = 0;
    }

    /// The deadline, less the time that is reserved and `ticks` more.
    fn deadline_less(&self, ticks: u64) -> Option<Instant> {
        let early = Duration::from_nanos(self.reserved.load(Relaxed).saturating_add(ticks));
        self.deadline.map(|deadline| deadline.checked_sub(early).unwrap_or_else(Instant::now))
    }

    /// Calls off the work that other threads are still doing for the question.
    pub fn finish(&self) {
        self.is_answered.store(true, Relaxed);
    }

    /// Whether the question has been answered, or a limit other than work has been reached.
    pub fn is_over(&self) -> bool {
        self.is_answered.load(Relaxed) || self.stop().is_some()
    }

    pub fn spent(&self) -> u64 {
        self.spent.load(Relaxed)
    }

    /// `None` while this kind of gamble has lost more than its share.
    pub fn stake(&self, gamble: Gamble) -> Option<Stake> {
        let lost_before = self.lost[gamble as usize].load(Relaxed);
        (lost_before <= self.spent() / TICKS_PER_LOST).then_some(Stake { gamble, lost_before })
    }

    /// Gambles nest, and `ticks` includes what the inner ones lost. That must not count again.
    pub fn lose(&self, stake: Stake, ticks: u64) {
        self.lost[stake.gamble as usize].fetch_max(stake.lost_before + ticks, Relaxed);
    }

    pub fn memory_limit(&self) -> u64 {
        *self.memory_limit.get_or_init(|| Limits::default().memory_or_default())
    }

    pub fn memory_used(&self) -> u64 {
        self.memory.load(Relaxed)
    }

    /// Whether `bytes` more would stay within the memory limit.
    pub fn fits(&self, bytes: u64) -> bool {
        let total = self.memory_used().saturating_add(bytes);
        (self.memory_limit.get().is_none() && total <= ALWAYS_AVAILABLE) || total <= self.memory_limit()
    }

    /// Like [`fits`](Self::fits), for bytes that the question cannot do without. Once false, it stays false, although
    /// working memory is given back as the search unwinds.
    pub fn demand(&self, bytes: u64) -> bool {
        if !self.fits(bytes) {
            self.is_full.store(true, Relaxed);
        }
        !self.is_full.load(Relaxed)
    }

    /// Counts `bytes` as held until they are released.
    pub fn hold(&self, bytes: usize) {
        self.memory.fetch_add(bytes as u64, Relaxed);
    }

    /// Counts `bytes` as held during `work`.
    #[inline]
    pub fn while_holding<R>(&self, bytes: usize, work: impl FnOnce() -> R) -> R {
        if bytes == 0 {
            return work();
        }
        self.hold(bytes);
        let result = work();
        self.release(bytes);
        result
    }

    pub fn release(&self, bytes: usize) {
        self.memory.fetch_sub(bytes as u64, Relaxed);
    }

    pub fn release_all(&mut self) {
        *self.memory.get_mut() = 0;
    }

    /// The limit, other than work, that has been reached.
    pub fn stop(&self) -> Option<Stop> {
        let end = self.deadline_less(0).into_iter().chain(self.give_up_at).min();
        self.monitor.stop(end).or_else(|| (!self.demand(0)).then_some(Stop::MemoryLimit))
    }
}

/// The ticks that one task has left in its turn, shared by the threads that work on it.
pub struct Allowance(AtomicI64);

impl Allowance {
    pub fn new(ticks: u64) -> Self {
        Self(AtomicI64::new(i64::try_from(ticks).unwrap_or(i64::MAX)))
    }
}

/// One thread's count. It reports in batches, since the shared counters are slow to write.
pub struct Meter<'a> {
    budget: &'a Budget,
    pub allowance: &'a Allowance,
    /// Every tick so far, those of forked tasks included.
    ticks: u64,
    unreported: u64,
    unreported_bytes: usize,
    /// Bytes that are given back when this meter's search ends.
    borrowed: usize,
    next_report: u64,
    exhausted: bool,
}

impl<'a> Meter<'a> {
    pub fn new(budget: &'a Budget, allowance: &'a Allowance) -> Self {
        let left = allowance.0.load(Relaxed);
        let next_report = TICKS_PER_CHECK.min(left.max(0) as u64);
        Self {
            budget,
            allowance,
            ticks: 0,
            unreported: 0,
            unreported_bytes: 0,
            borrowed: 0,
            next_report,
            exhausted: left <= 0,
        }
    }

    /// Takes in the ticks of forked tasks, which have reported them already.
    pub fn join(&mut self, ticks: u64) {
        self.ticks += ticks;
        self.report();
    }

    /// The ticks that all threads have reported for this question.
    pub fn spent(&self) -> u64 {
        self.budget.spent()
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
        self.unreported += ticks as u64;
        if self.unreported >= self.next_report {
            self.report();
        }
    }

    /// Counts memory that is kept, and the time that it takes to fill.
    pub fn hold(&mut self, bytes: usize) {
        self.unreported_bytes += bytes;
        self.charge(bytes / 2);
    }

    /// Counts working memory, which lasts only as long as this meter.
    pub fn borrow(&mut self, bytes: usize) {
        // What one thread frees stays with its part of the heap, while another thread takes as much again.
        self.unreported_bytes += 2 * bytes;
        self.borrowed += 2 * bytes;
    }

    #[cold]
    fn report(&mut self) {
        let left = self.flush();
        self.next_report = TICKS_PER_CHECK;
        self.exhausted |= left <= 0 || self.budget.is_over();
    }

    fn flush(&mut self) -> i64 {
        let ticks = std::mem::take(&mut self.unreported);
        self.budget.hold(std::mem::take(&mut self.unreported_bytes));
        self.budget.spent.fetch_add(ticks, Relaxed);
        self.budget.monitor.add_work(ticks / TICKS_PER_UNIT);
        self.allowance.0.fetch_sub(ticks as i64, Relaxed) - ticks as i64
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        self.flush();
        self.budget.release(self.borrowed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_for_reductions_comes_out_of_the_question_and_not_the_attempt() {
        const HOUR: Duration = Duration::from_secs(3600);
        let mut budget = Budget::new(&Limits::none());
        budget.begin(Some(Instant::now() + 10 * HOUR));
        budget.give_up_at = Some(Instant::now() + HOUR);
        let hours = |count: u32| (count * HOUR).as_nanos() as usize;
        assert!(budget.reserve_for_reduction(hours(3)) && budget.stop().is_none());
        assert!(!budget.reserve_for_reduction(hours(4)));
        budget.give_up_at = Some(Instant::now());
        assert!(budget.stop() == Some(Stop::TimeLimit) && !budget.is_out_of_time());
    }

    #[test]
    fn a_loss_inside_another_counts_once() {
        let budget = Budget::new(&Limits::none());
        budget.spent.store(100 * TICKS_PER_LOST, Relaxed);
        let [outer, inner] = [(); 2].map(|()| budget.stake(Gamble::Simplex).unwrap());
        budget.lose(inner, 90);
        budget.lose(outer, 100);
        budget.lose(budget.stake(Gamble::Simplex).unwrap(), 1);
        assert!(budget.stake(Gamble::Simplex).is_none() && budget.stake(Gamble::OuterPoint).is_some());
    }
}
