//! Hands parts of a search to other threads.

use std::slice::IterMut;

use parking_lot::Mutex;

use super::Search;
use super::node::Node;
use crate::solver::threads::{HEAVY_TICKS, Threads};

/// Jobs that are handed out one at a time, so that each can depend on what the earlier ones found.
pub trait Agenda: Send {
    type Job: Send;
    type Found;

    /// Where the order makes no difference, `backwards` asks for the last job.
    fn next(&mut self, backwards: bool) -> Option<Self::Job>;
    fn note(&mut self, found: Self::Found);
    /// At most this many.
    fn jobs_left(&self) -> usize;
}

impl<'a, T: Send> Agenda for IterMut<'a, T> {
    type Job = &'a mut T;
    type Found = ();

    fn next(&mut self, backwards: bool) -> Option<&'a mut T> {
        if backwards { self.next_back() } else { Iterator::next(self) }
    }

    fn note(&mut self, (): ()) {}

    fn jobs_left(&self) -> usize {
        self.len()
    }
}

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

    /// Whether the searches below `node` are likely to be worth sharing.
    #[inline]
    fn should_share(&self, node: &Node<'_>) -> bool {
        self.threads.is_some_and(|threads| threads.is_heavy(node.stage.steps))
            && node.view.memo.typical_search().is_none_or(|ticks| ticks > HEAVY_TICKS / 4)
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
        self.work_through(node, &mut items.iter_mut(), job);
    }

    /// Does the jobs of an agenda of siblings below `node`.
    #[inline]
    pub(super) fn work_through<A: Agenda>(
        &mut self,
        node: &Node<'_>,
        agenda: &mut A,
        work: impl Fn(&mut Self, A::Job) -> A::Found + Sync,
    ) {
        if agenda.jobs_left() > 1 && self.should_share(node) {
            return self.take_from(agenda, &work);
        }
        while let Some(job) = agenda.next(false) {
            agenda.note(work(self, job));
        }
    }

    /// Does `job` for each item, with the help of any thread that is free.
    pub fn side_by_side<T: Send>(&mut self, items: &mut [T], job: impl Fn(&mut Self, &mut T) + Sync) {
        if self.threads.is_some() && items.len() > 1 {
            self.take_from(&mut items.iter_mut(), &job);
        } else {
            items.iter_mut().for_each(|item| job(self, item));
        }
    }

    fn take_from<A: Agenda>(&mut self, agenda: &mut A, work: &(impl Fn(&mut Self, A::Job) -> A::Found + Sync)) {
        if let Some(first) = agenda.next(Threads::goes_backwards()) {
            self.offer(&Mutex::new(agenda), first, work);
        }
    }

    /// Does `first` and goes on, while the rest is on offer. If no thread takes that up, it has cost next to nothing.
    fn offer<A: Agenda>(
        &mut self,
        agenda: &Mutex<&mut A>,
        first: A::Job,
        work: &(impl Fn(&mut Self, A::Job) -> A::Found + Sync),
    ) {
        let (store, budget, allowance, threads) = (self.store, self.budget, self.meter.allowance, self.threads);
        let (backwards, is_enclosing) = (Threads::goes_backwards(), self.is_enclosing);
        let help = || {
            let job = agenda.lock().next(Threads::goes_backwards())?;
            let mut helper = Self { is_enclosing, ..Self::new(store, budget, allowance, threads) };
            helper.offer(agenda, job, work);
            Some(helper.meter.ticks())
        };
        let mine = || {
            let mut next = Some(first);
            while let Some(job) = next {
                let found = work(self, job);
                let mut agenda = agenda.lock();
                agenda.note(found);
                next = agenda.next(backwards);
            }
        };
        if let ((), Some(ticks)) = rayon::join(mine, help) {
            self.meter.join(ticks);
        }
    }
}
