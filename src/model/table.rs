//! A model's tables, in which equal rows may be stored once.

use super::{Action, Belief, Distribution, Index, Names, Observation, Sense, State};
use crate::number::Exact;

/// Everything large in a model. Its maker sees to it that each table has one row for each (action, state).
#[derive(Debug)]
pub(crate) struct Tables {
    pub states: Names<State>,
    pub actions: Names<Action>,
    pub observations: Names<Observation>,
    /// Indexed `[action × states + state]`, as are `emissions` (by the state reached) and `gains`.
    pub transitions: SharedList<Distribution<State>>,
    pub emissions: SharedList<Distribution<Observation>>,
    /// Rewards, or negated costs, so that everything downstream maximises.
    pub gains: SharedList<Exact>,
    pub sense: Sense,
    pub start: Belief,
    /// The values of the fully observed part of the state, each of which owns an equal run of states. Usually empty.
    pub visible: Vec<String>,
}

impl Tables {
    /// Where the row of (`state`, `action`) stands in each table.
    pub fn cell(&self, state: State, action: Action) -> usize {
        action.position() * self.states.count() + state.position()
    }
}

/// A list whose items may share storage.
#[derive(Debug)]
pub(crate) struct SharedList<T> {
    stored: Vec<T>,
    slots: Vec<u32>,
}

impl<T: PartialEq> SharedList<T> {
    pub fn new() -> Self {
        Self { stored: Vec::new(), slots: Vec::new() }
    }

    /// The list whose item at each position is `stored[slots[position]]`.
    pub fn from_slots(mut stored: Vec<T>, mut slots: Vec<u32>) -> Self {
        stored.shrink_to_fit();
        slots.shrink_to_fit();
        Self { stored, slots }
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// The items without their repeats, for work that need be done only once for each.
    pub fn stored(&self) -> &[T] {
        &self.stored
    }

    /// Where the item at each position is in [`stored`](Self::stored).
    pub fn slots(&self) -> &[u32] {
        &self.slots
    }

    pub fn push(&mut self, item: T) {
        self.slots.push(self.stored.len() as u32);
        self.stored.push(item);
    }

    /// Appends the item at `position` again.
    pub fn repeat(&mut self, position: usize) {
        self.slots.push(self.slots[position]);
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.slots.iter().map(|slot| &self.stored[*slot as usize])
    }

    /// Appends `item`, sharing it with the last one if they are equal.
    pub fn push_shared(&mut self, item: T) {
        match self.len().checked_sub(1) {
            Some(last) if self[last] == item => self.repeat(last),
            _ => self.push(item),
        }
    }
}

impl<T> std::ops::Index<usize> for SharedList<T> {
    type Output = T;

    fn index(&self, position: usize) -> &T {
        &self.stored[self.slots[position] as usize]
    }
}
