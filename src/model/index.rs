//! States, actions and observations: their index types and their names.

use std::hash::Hash;
use std::marker::PhantomData;

use hashbrown::HashMap;

use crate::error::{Error, Result, excerpt};

/// A position in one of a model's three lists.
pub trait Index: Copy + Ord + Hash {
    /// What messages call this kind of item.
    const KIND: &'static str;
    /// The item at `position`, counted from 0.
    fn new(position: usize) -> Self;
    /// The item's position, counted from 0.
    fn position(self) -> usize;
}

macro_rules! index_type {
    ($name:ident, $kind:literal) => {
        #[doc = concat!("One ", $kind, " of a model.")]
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl Index for $name {
            const KIND: &'static str = $kind;
            fn new(position: usize) -> Self {
                Self(u32::try_from(position).unwrap_or(u32::MAX))
            }
            fn position(self) -> usize {
                self.0 as usize
            }
        }
    };
}

index_type!(State, "state");
index_type!(Action, "action");
index_type!(Observation, "observation");

/// The distinct names of a model's states, actions or observations, in the model's order. Never empty.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Names<I> {
    names: Vec<String>,
    positions: HashMap<String, usize>,
    kind: PhantomData<I>,
}

impl<I: Index> Names<I> {
    pub(crate) fn new(names: Vec<String>) -> Result<Self> {
        if names.is_empty() {
            return Err(Error::new(format!("a model needs at least one {}", I::KIND)));
        }
        let mut positions = HashMap::with_capacity(names.len());
        for (position, name) in names.iter().enumerate() {
            if positions.insert(name.clone(), position).is_some() {
                return Err(Error::new(format!("two {}s are named `{}`", I::KIND, excerpt(name))));
            }
        }
        Ok(Self { names, positions, kind: PhantomData })
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.names.len()
    }

    /// Every item, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = I> + Clone + use<I> {
        (0..self.count()).map(I::new)
    }

    /// The name of `item`.
    pub fn name(&self, item: I) -> &str {
        &self.names[item.position()]
    }

    /// Every name, in order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.names.iter().map(String::as_str)
    }

    /// The item with this name or, failing that, this position counted from 0.
    pub fn find(&self, name: &str) -> Result<I> {
        let position = self.positions.get(name).copied().or_else(|| name.parse().ok().filter(|&p| p < self.count()));
        position.map(I::new).ok_or_else(|| Error::unknown_name(I::KIND, name, self.names()))
    }
}
