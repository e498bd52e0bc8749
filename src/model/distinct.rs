//! Stores each of many equal items once.

use std::hash::{BuildHasher, Hash};

use hashbrown::{DefaultHashBuilder, HashTable};

use super::SharedList;

/// Items in the order first seen. Unlike an `IndexSet`, it gives them up as a plain list without a copy.
pub(crate) struct Distinct<T> {
    items: Vec<T>,
    /// Each item's slot, and enough of its hash that growing the table need not read the item again.
    slots: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
}

impl<T: Hash + Eq> Distinct<T> {
    pub fn new() -> Self {
        Self { items: Vec::new(), slots: HashTable::new(), hasher: DefaultHashBuilder::default() }
    }

    /// The slot of `item`, and whether it is new.
    pub fn insert(&mut self, item: T) -> (u32, bool) {
        // The table reads both ends of a hash.
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let hash = self.hasher.hash_one(&item) as u32;
        let is_equal = |&(slot, other): &(u32, u32)| other == hash && self.items[slot as usize] == item;
        if let Some((slot, _)) = self.slots.find(widen(hash), is_equal) {
            return (*slot, false);
        }
        let slot = self.items.len() as u32;
        self.items.push(item);
        self.slots.insert_unique(widen(hash), (slot, hash), |(_, hash)| widen(*hash));
        (slot, true)
    }

    pub fn get(&self, slot: u32) -> &T {
        &self.items[slot as usize]
    }

    /// The list whose items are in these `slots`.
    pub fn into_list(self, slots: Vec<u32>) -> SharedList<T> {
        SharedList::from_slots(self.items, slots)
    }
}

impl<T: Hash + Eq> FromIterator<T> for SharedList<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut distinct = Distinct::new();
        let slots = items.into_iter().map(|item| distinct.insert(item).0).collect();
        distinct.into_list(slots)
    }
}
