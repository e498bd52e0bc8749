//! The one way that work is shared: the siblings of a heavy search are on offer to any thread that is free.
//!
//! Threads change the order of the work, and so which bounds are found on the way, but never an exact value.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;

use super::{At, Search};

impl Search<'_> {
    pub fn thread_count(&self) -> usize {
        if self.store.is_parallel { rayon::current_num_threads() } else { 1 }
    }

    /// The ticks since `start`. Notes when that was heavy.
    pub(super) fn finish_search(&mut self, at: At<'_>, start: u64) -> u64 {
        let (ticks, steps) = (self.meter.ticks() - start, at.node.stage.key.0);
        if self.store.is_parallel && ticks > self.config.heavy_ticks && steps < self.store.heavy_steps.load(Relaxed) {
            self.store.heavy_steps.store(steps, Relaxed);
        }
        ticks
    }

    /// Whether the searches below a node are likely to be worth sharing.
    #[inline]
    pub(super) fn is_heavy(&self, at: At<'_>) -> bool {
        self.store.is_parallel
            && at.node.stage.key.0 > self.store.heavy_steps.load(Relaxed)
            && at.view.table.typical_search().is_none_or(|ticks| 4 * ticks > self.config.heavy_ticks)
    }

    /// Does `job` for each item, with the help of any thread that is free.
    pub fn for_each<T: Send>(&mut self, items: &mut [T], job: impl Fn(&mut Self, &mut T) + Sync) {
        let (is_heavy, left) = (items.len() > 1, Mutex::new(items.iter_mut()));
        self.repeat(is_heavy, &|search| {
            let item = search.pick(&mut *left.lock())?;
            job(search, item);
            Some(())
        });
    }

    /// The next sibling. Siblings often lead to the same beliefs, so threads take them from opposite ends.
    #[inline]
    pub(super) fn pick<I: DoubleEndedIterator>(&self, siblings: &mut I) -> Option<I::Item> {
        let is_odd = self.store.is_parallel && rayon::current_thread_index().is_some_and(|index| index % 2 == 1);
        if is_odd { siblings.next_back() } else { siblings.next() }
    }

    /// Does `job` until it gives `None`. If it `is_heavy`, other threads may do the same meanwhile.
    #[inline]
    pub(super) fn repeat(&mut self, is_heavy: bool, job: &(impl Fn(&mut Self) -> Option<()> + Sync)) {
        if is_heavy && self.store.is_parallel {
            return self.offer(&AtomicBool::new(false), job);
        }
        while self.config.exposed(job(self).is_some()) {}
    }

    /// If no thread takes up the offer, it has cost next to nothing.
    fn offer(&mut self, is_done: &AtomicBool, job: &(impl Fn(&mut Self) -> Option<()> + Sync)) {
        let (store, meter, is_enclosing) = (self.store, self.meter.fork(), self.is_enclosing);
        let help = || {
            let mut helper = (!is_done.load(Relaxed)).then(|| Self { is_enclosing, ..Self::new(store, meter()) })?;
            helper.offer(is_done, job);
            Some((helper.meter.ticks(), helper.stats))
        };
        let own = || {
            while self.config.exposed(job(self).is_some()) {}
            is_done.store(true, Relaxed);
        };
        if let ((), Some((ticks, stats))) = rayon::join(own, help) {
            self.meter.join(ticks);
            self.stats += &stats;
        }
    }
}
