//! States, actions and observations: their index types and their names.

use std::hash::Hash;
use std::marker::PhantomData;

use hashbrown::DefaultHashBuilder;
use indexmap::IndexSet;
use unicode_normalization::UnicodeNormalization;

use super::limits;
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

        impl Key<$name> for $name {
            fn resolve(&self, names: &Names<Self>) -> Result<Self> {
                self.position().resolve(names)
            }
        }
    };
}

index_type!(State, "state");
index_type!(Action, "action");
index_type!(Observation, "observation");

/// A way to refer to a state, an action or an observation: its name, its position from 0, or the item itself.
pub trait Key<I> {
    /// The item among `names` that this refers to.
    fn resolve(&self, names: &Names<I>) -> Result<I>;
}

impl<I: Index> Key<I> for usize {
    fn resolve(&self, names: &Names<I>) -> Result<I> {
        if *self < names.count() {
            return Ok(I::new(*self));
        }
        Err(Error::new(format!("there is no {} {self}", I::KIND)).with_help(format!(
            "{}s are numbered from 0 to {}",
            I::KIND,
            names.count() - 1
        )))
    }
}

impl<I: Index> Key<I> for str {
    fn resolve(&self, names: &Names<I>) -> Result<I> {
        names.find(self)
    }
}

impl<I: Index> Key<I> for String {
    fn resolve(&self, names: &Names<I>) -> Result<I> {
        names.find(self)
    }
}

impl<I, K: Key<I> + ?Sized> Key<I> for &K {
    fn resolve(&self, names: &Names<I>) -> Result<I> {
        (**self).resolve(names)
    }
}

/// The distinct names of a model's states, actions or observations, in the model's order. Never empty.
///
/// Names are kept in Unicode's composed form, so an accent is the same however it was typed.
#[derive(Debug, Clone)]
pub struct Names<I> {
    names: IndexSet<String, DefaultHashBuilder>,
    /// Whether some name is a number other than its own position, so that a bare position would be ambiguous.
    misnumbered: bool,
    kind: PhantomData<I>,
}

impl<I> PartialEq for Names<I> {
    fn eq(&self, other: &Self) -> bool {
        self.names.as_slice() == other.names.as_slice()
    }
}

impl<I> Eq for Names<I> {}

impl<I: Index> Names<I> {
    pub(crate) fn new(given: Vec<String>) -> Result<Self> {
        limits::check_count(I::KIND, given.len())?;
        let mut names = IndexSet::with_capacity_and_hasher(given.len(), DefaultHashBuilder::default());
        for name in given {
            limits::check_name(I::KIND, &name)?;
            if let Some(twice) = names.replace(if name.is_ascii() { name } else { name.nfc().collect() }) {
                return Err(Error::new(format!("two {}s are named `{}`", I::KIND, excerpt(&twice))));
            }
        }
        let misnumbered =
            names.iter().enumerate().any(|(at, name)| name.parse().is_ok_and(|number: usize| number != at));
        Ok(Self { names, misnumbered, kind: PhantomData })
    }

    /// The names `0`, `1`, … of items that have no other.
    pub(crate) fn numbered(count: usize) -> Result<Self> {
        limits::check_count(I::KIND, count)?;
        Self::new((0..count).map(|position| position.to_string()).collect())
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

    /// The item with this name, or at this position counted from 0. Where names are other numbers, only names count.
    pub fn find(&self, name: &str) -> Result<I> {
        let name = self.unpadded(name);
        match name.parse::<usize>() {
            Ok(position) if !self.misnumbered => position.resolve(self),
            _ => self.named(name).ok_or_else(|| Error::unknown_name(I::KIND, name, self.names())),
        }
    }

    /// As [`find`](Self::find), for a file in which a number is always a position.
    pub(crate) fn at_or_named(&self, word: &str) -> Result<I> {
        word.parse::<usize>().map_or_else(|_| self.find(word), |position| position.resolve(self))
    }

    /// `text` without the spaces around it, unless they are part of a name.
    #[inline]
    pub(crate) fn unpadded<'t>(&self, text: &'t str) -> &'t str {
        let trimmed = text.trim();
        if trimmed.len() < text.len() && self.named(text).is_none() { trimmed } else { text }
    }

    /// The item with this name.
    pub(crate) fn named(&self, name: &str) -> Option<I> {
        let lookup = |name: &str| self.names.get_index_of(name).map(I::new);
        lookup(name).or_else(|| if name.is_ascii() { None } else { lookup(&name.nfc().collect::<String>()) })
    }
}
