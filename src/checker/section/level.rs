//! Levels: how many of the coming observations are lost.

use super::super::Fault::Unproved;
use super::super::header::count_or_inf;
use super::super::{Query, Result};

/// `None` is `inf`.
pub(super) type Level = Option<usize>;

pub(super) fn after(level: Level) -> Level {
    level.map(|lost| lost.saturating_sub(1))
}

/// A certificate's levels: those of its claims, and all that come after them.
#[derive(Clone, Copy)]
pub(super) struct Levels {
    has_inf: bool,
    greatest_finite: Option<usize>,
}

impl Levels {
    pub fn new(query: &Query) -> Self {
        let levels = || query.blind.iter().map(|k| query.level(*k));
        Self { has_inf: levels().any(|level| level.is_none()), greatest_finite: levels().flatten().max() }
    }

    pub fn named(self, field: &str) -> Result<Level> {
        self.existing(count_or_inf(field)?)
    }

    pub fn existing(self, level: Level) -> Result<Level> {
        let exists = if level.is_none() { self.has_inf } else { level <= self.greatest_finite };
        Unproved.unless(exists, "no claim passes through this level").map(|()| level)
    }

    /// `inf` comes first.
    pub fn all(self) -> impl Iterator<Item = Level> {
        let finite = self.greatest_finite.into_iter().flat_map(|greatest| 0..=greatest);
        self.has_inf.then_some(None).into_iter().chain(finite.map(Some))
    }

    /// The position in [`all`](Self::all). It saturates, as does the count, far past what any memory holds.
    pub fn index(self, level: Level) -> usize {
        level.map_or(0, |lost| lost.saturating_add(self.has_inf.into()))
    }

    pub fn count(self) -> usize {
        self.index(self.greatest_finite).saturating_add(1)
    }
}
