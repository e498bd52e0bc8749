//! Remembers a small value for each list of numbers.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};

#[derive(Default)]
pub(in crate::formats) struct Memo<V> {
    /// The keys end to end. One allocation for each would slow a large load by a fifth.
    keys: Vec<u32>,
    /// A part of `keys`, and its value.
    known: HashTable<(Range<u32>, V)>,
    hasher: DefaultHashBuilder,
}

impl<V: Copy> Memo<V> {
    #[inline]
    pub fn get(&self, key: &[u32]) -> Option<V> {
        // Keys are too short to repay a call of `memcmp`.
        let found = self.known.find(self.hasher.hash_one(key), |(range, _)| part(&self.keys, range).iter().eq(key));
        found.map(|(_, value)| *value)
    }

    /// Adds a `key` that is not there yet.
    pub fn insert(&mut self, key: &[u32], value: V) {
        let first = self.keys.len() as u32;
        self.keys.extend(key);
        let entry = (first..self.keys.len() as u32, value);
        let rehash = |(range, _): &(Range<u32>, V)| self.hasher.hash_one(part(&self.keys, range));
        self.known.insert_unique(self.hasher.hash_one(key), entry, rehash);
    }
}

pub(super) fn part<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}
