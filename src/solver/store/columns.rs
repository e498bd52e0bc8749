//! The points that covers are made from: a bounded set, in which those that covers keep using stay.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::solver::lanes::{Lanes, Vectors, WIDTH};

/// The weights of all the points together, which fit in a fast cache.
const MOST_WEIGHTS: usize = 8192;

#[derive(Default)]
pub struct Columns {
    pub points: Vectors,
    /// The lower bound at each point, eight abreast.
    pub lowers: Vec<Lanes>,
    /// Each point's record, and whether a cover has used it since the hand last passed.
    tags: Vec<(u32, AtomicBool)>,
    /// The next point to consider replacing.
    hand: usize,
}

impl Columns {
    /// How many points are kept, for points of `length` states.
    pub fn capacity(length: usize) -> usize {
        (MOST_WEIGHTS / length).max(8 * WIDTH)
    }

    pub fn insert(&mut self, point: &[f64], lower: f64, lemma: u32) {
        let mut position = self.tags.len();
        if position < Self::capacity(point.len()) {
            self.tags.push((lemma, AtomicBool::new(false)));
        } else {
            while std::mem::take(self.tags[self.hand].1.get_mut()) {
                self.hand = (self.hand + 1) % self.tags.len();
            }
            (position, self.hand) = (self.hand, (self.hand + 1) % self.tags.len());
            self.tags[position].0 = lemma;
        }
        self.points.put(position, point);
        self.lowers.resize(self.points.blocks(), [f64::NEG_INFINITY; WIDTH]);
        self.lowers.as_flattened_mut()[position] = lower;
    }

    pub fn lemma(&self, position: usize) -> u32 {
        self.tags[position].0
    }

    pub fn mark_used(&self, position: usize) {
        let used = &self.tags[position].1;
        // Reading first keeps a popular point's cache line shared between threads.
        if !used.load(Relaxed) {
            used.store(true, Relaxed);
        }
    }
}
