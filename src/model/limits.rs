//! The largest model that evpo takes. Each limit is checked before the memory behind it is allocated.

use dashu_base::BitTest;
use dashu_int::UBig;

use super::memory::check_memory;
use super::{Distribution, Index};
use crate::error::{Error, Result, excerpt};
use crate::number::{Exact, Literal};

/// The most states, actions or observations.
pub(crate) const MAX_ITEMS: usize = 1_000_000;

/// The most (state, action) pairs.
pub(crate) const MAX_ROWS: usize = 5_000_000;

/// The most non-zero probabilities in T and Z together.
pub(crate) const MAX_ENTRIES: usize = 20_000_000;

/// The most bytes in a name.
pub(crate) const MAX_NAME: usize = 1000;

/// The most memory that loading was measured to take for each entry or name, and for each (state, action) pair.
pub(crate) const BYTES_PER_ENTRY: usize = 128;
const BYTES_PER_ROW: usize = 500;

/// Flattening factors takes less, since a pair has only its three slots. A row or a reward costs more only when it is
/// unlike the earlier ones, and so does the key by which a row is found again.
pub(crate) const BYTES_PER_SHARED_ROW: usize = 16;
pub(crate) const BYTES_PER_STORED: usize = 160;
pub(crate) const BYTES_PER_KEY: usize = 64;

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
    check_memory(count_rows(states, actions)? * BYTES_PER_ROW)
}

/// The memory that a reader of flat tables takes for the names and the pairs, to which its entries add.
pub(super) fn flat_bytes(states: usize, actions: usize, observations: usize) -> usize {
    states * actions * BYTES_PER_ROW + (states + actions + observations) * BYTES_PER_ENTRY
}

/// The number of (state, action) pairs, for a caller that counts their memory itself.
pub(crate) fn count_rows(states: usize, actions: usize) -> Result<usize> {
    match states.saturating_mul(actions) {
        rows @ ..=MAX_ROWS => Ok(rows),
        _ => Err(Error::new(format!("{states} states × {actions} actions are past the limit of {MAX_ROWS} pairs"))),
    }
}

/// A running count of entries and their memory, which refuses to pass [`MAX_ENTRIES`] or the memory that may be used.
/// A long number counts once for each 128 bits.
#[derive(Debug, Clone, Default)]
pub(crate) struct Size {
    entries: usize,
    bytes: usize,
}

impl Size {
    pub fn add(&mut self, entries: usize) -> Result<()> {
        self.count(entries)?;
        self.hold(entries * BYTES_PER_ENTRY)
    }

    /// Counts `entries` that take no memory of their own.
    #[inline]
    pub fn count(&mut self, entries: usize) -> Result<()> {
        self.entries = self.entries.saturating_add(entries);
        if self.entries <= MAX_ENTRIES {
            return Ok(());
        }
        Err(Error::new(format!("the tables are past the limit of {MAX_ENTRIES} non-zero entries")))
    }

    /// Counts a `row` that is stored already.
    pub fn count_row<I: Index>(&mut self, row: &Distribution<I>) -> Result<()> {
        self.count(weighted(row.weights().len(), row.total()))
    }

    /// Counts memory that is in no entry.
    pub fn hold(&mut self, bytes: usize) -> Result<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        check_memory(self.bytes)
    }

    /// Counts `entries` that share `denominator`.
    pub fn add_over(&mut self, entries: usize, denominator: &UBig) -> Result<()> {
        self.add(weighted(entries, denominator))
    }

    /// Counts only what `number` takes beyond a short one.
    pub fn add_excess(&mut self, number: &Exact) -> Result<()> {
        self.add(excess(number))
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

fn weighted(entries: usize, denominator: &UBig) -> usize {
    entries.saturating_mul(denominator.bit_len().div_ceil(128))
}

/// How many entries `number` counts for beyond a short one.
pub(crate) fn excess(number: &Exact) -> usize {
    number.numerator().bit_len() / 128 + number.denominator().bit_len() / 128
}
