//! The largest model that evpo takes. Each limit is checked before the memory behind it is allocated.

use dashu_base::BitTest;
use dashu_int::UBig;

use super::memory::check_memory;
use crate::error::{Error, Result, excerpt};
use crate::number::{Exact, Literal};

/// The most states, actions or observations.
pub(crate) const MAX_ITEMS: usize = 1_000_000;

/// The most (state, action) pairs.
pub(crate) const MAX_ROWS: usize = 2_000_000;

/// The most non-zero probabilities in T and Z together.
pub(crate) const MAX_ENTRIES: usize = 10_000_000;

/// The most bytes in a name.
pub(crate) const MAX_NAME: usize = 1000;

/// The most memory that loading was measured to take for each entry or name, and for each (state, action) pair.
const BYTES_PER_ENTRY: usize = 128;
const BYTES_PER_ROW: usize = 500;

pub(crate) fn check_count(kind: &str, count: usize) -> Result<()> {
    match count {
        0 => Err(Error::new(format!("a model needs at least one {kind}"))),
        1..=MAX_ITEMS => check_memory(count * BYTES_PER_ENTRY),
        // A product that overflowed.
        usize::MAX => Err(too_many(kind)),
        _ => Err(Error::new(format!("{count} {kind}s are past the limit of {MAX_ITEMS}"))),
    }
}

/// As [`check_count`], for a list whose end has not been seen.
pub(crate) fn check_count_so_far(kind: &str, count: usize) -> Result<()> {
    if count > MAX_ITEMS { Err(too_many(kind)) } else { check_count(kind, count) }
}

fn too_many(kind: &str) -> Error {
    Error::new(format!("the {kind}s are past the limit of {MAX_ITEMS}"))
}

pub(crate) fn check_name(kind: &str, name: &str) -> Result<()> {
    let fault = match name.len() {
        0 => "is empty".to_owned(),
        length if length > MAX_NAME => format!("is past the limit of {MAX_NAME} bytes"),
        _ if name.contains(char::is_control) => "has a control character".to_owned(),
        _ if name.contains(char::REPLACEMENT_CHARACTER) => "is not valid UTF-8; save the file as UTF-8".to_owned(),
        _ => return Ok(()),
    };
    Err(Error::new(format!("the {kind} name `{}` {fault}", excerpt(name))))
}

pub(crate) fn check_rows(states: usize, actions: usize) -> Result<()> {
    match states.saturating_mul(actions) {
        rows @ ..=MAX_ROWS => check_memory(rows * BYTES_PER_ROW),
        _ => Err(Error::new(format!("{states} states × {actions} actions are past the limit of {MAX_ROWS} pairs"))),
    }
}

/// A running count of entries, which refuses to pass [`MAX_ENTRIES`]. A long number counts once for each 128 bits.
#[derive(Debug, Clone, Default)]
pub(crate) struct Size(usize);

impl Size {
    pub fn add(&mut self, entries: usize) -> Result<()> {
        self.0 = self.0.saturating_add(entries);
        if self.0 <= MAX_ENTRIES {
            return check_memory(self.0 * BYTES_PER_ENTRY);
        }
        Err(Error::new(format!("the tables are past the limit of {MAX_ENTRIES} non-zero entries")))
    }

    /// Counts `entries` that share `denominator`.
    pub fn add_over(&mut self, entries: usize, denominator: &UBig) -> Result<()> {
        self.add(entries.saturating_mul(denominator.bit_len().div_ceil(128)))
    }

    /// Counts only what `number` takes beyond a short one.
    pub fn add_excess(&mut self, number: &Exact) -> Result<()> {
        self.add(number.numerator().bit_len() / 128 + number.denominator().bit_len() / 128)
    }

    /// As [`add_excess`](Self::add_excess), for a number as written.
    pub fn add_length(&mut self, literal: &Literal) -> Result<()> {
        if let Literal::Other(number) = literal { self.add_excess(number) } else { Ok(()) }
    }

    pub fn add_literal(&mut self, literal: &Literal) -> Result<()> {
        self.add_length(literal)?;
        self.add(1)
    }
}
