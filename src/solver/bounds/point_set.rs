//! The points that interpolation may mix: a bounded set, in which those that keep being used stay.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::kernel::Lemma;
use crate::number::lanes::{Lanes, Vectors, WIDTH};

#[derive(Default)]
pub struct PointSet {
    pub points: Vectors,
    /// The bound at each point, eight abreast.
    pub lowers: Vec<Lanes>,
    /// Each point's lemma, and whether it has been used since the clock's hand last passed.
    lemmas: Vec<(Arc<Lemma>, AtomicBool)>,
    hand: usize,
}

impl PointSet {
    pub fn insert(&mut self, lemma: Arc<Lemma>, capacity: usize) {
        let mut position = self.lemmas.len();
        if position < capacity {
            self.lemmas.push((lemma, AtomicBool::new(false)));
        } else {
            while std::mem::take(self.lemmas[self.hand].1.get_mut()) {
                self.hand = (self.hand + 1) % capacity;
            }
            (position, self.hand) = (self.hand, (self.hand + 1) % capacity);
            self.lemmas[position].0 = lemma;
        }
        self.points.put(position, &self.lemmas[position].0.weights);
        self.lowers.resize(self.points.blocks(), [f64::NEG_INFINITY; WIDTH]);
        self.lowers.as_flattened_mut()[position] = self.lemmas[position].0.lower;
    }

    /// The lemma at a position, which counts as a use.
    pub fn take(&self, position: usize) -> &Lemma {
        let (lemma, used) = &self.lemmas[position];
        // Reading first keeps a popular point's cache line shared between threads.
        if !used.load(Relaxed) {
            used.store(true, Relaxed);
        }
        lemma
    }
}
