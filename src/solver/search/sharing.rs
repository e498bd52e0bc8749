//! Hands parts of a search to other threads.

use std::slice::IterMut;

use parking_lot::Mutex;

use super::Search;
use super::node::Node;
use crate::solver::threads::{HEAVY_TICKS, Threads};

impl Search<'_> {
    /// How many threads this search may use.
    pub fn thread_count(&self) -> usize {
        self.threads.map_or(1, |_| rayon::current_num_threads())
    }

    /// The ticks since `start`. Notes when that was heavy.
    pub(super) fn finish_search(&mut self, node: &Node<'_>, start: u64) -> u64 {
        let ticks = self.meter.ticks() - start;
        self.threads.inspect(|threads| threads.note_search(node.stage.steps, ticks));
        ticks
    }

    /// Whether searches with fewer than `steps` left have been heavy.
    pub(super) fn is_heavy(&self, steps: usize) -> bool {
        self.threads.is_some_and(|threads| threads.is_heavy(steps))
    }

    /// Whether the searches below `node` are likely to be worth sharing.
    #[inline]
    fn should_share(&self, node: &Node<'_>) -> bool {
        self.is_heavy(node.stage.steps) && node.view.memo.typical_search().is_none_or(|ticks| ticks > HEAVY_TICKS / 4)
    }

    /// How many of `left` siblings to search next: all if they are to be shared, and otherwise one, since each can use
    /// what the last has found.
    pub(super) fn batch_size(&self, node: &Node<'_>, left: usize) -> usize {
        if self.should_share(node) { left } else { left.min(1) }
    }

    /// Does `job` for each of some siblings below `node`.
    #[inline]
    pub(super) fn for_each<T: Send>(
        &mut self,
        node: &Node<'_>,
        items: &mut [T],
        job: impl Fn(&mut Self, &mut T) + Sync,
    ) {
        if items.len() > 1 && self.should_share(node) {
            self.side_by_side(items, job);
        } else {
            items.iter_mut().for_each(|item| job(self, item));
        }
    }

    /// Does `job` for each item, with the help of any thread that is free.
    pub fn side_by_side<T: Send>(&mut self, items: &mut [T], job: impl Fn(&mut Self, &mut T) + Sync) {
        if self.threads.is_some() && items.len() > 1 {
            self.take_from(&Mutex::new(items.iter_mut()), &job);
        } else {
            items.iter_mut().for_each(|item| job(self, item));
        }
    }

    /// An offer that no thread takes up costs next to nothing, and the work goes on with this search's own buffers.
    fn take_from<T: Send>(&mut self, queue: &Mutex<IterMut<'_, T>>, job: &(impl Fn(&mut Self, &mut T) + Sync)) {
        let (store, budget, allowance, threads) = (self.store, self.budget, self.meter.allowance, self.threads);
        let backwards = Threads::goes_backwards();
        let next = || if backwards { queue.lock().next_back() } else { queue.lock().next() };
        let help = || {
            let mut helper = (queue.lock().len() > 0).then(|| Self::new(store, budget, allowance, threads))?;
            helper.take_from(queue, job);
            Some(helper.meter.ticks())
        };
        // The first is taken before the offer, or helpers could pass the offer on for ever.
        let mine = next().into_iter().chain(std::iter::from_fn(next));
        if let ((), Some(ticks)) = rayon::join(|| mine.for_each(|item| job(self, item)), help) {
            self.meter.join(ticks);
        }
    }
}
