//! The largest model that evpo takes. Each limit is checked before the memory behind it is allocated.

use crate::error::{Error, Result, excerpt};

/// The most states, actions or observations.
pub(crate) const MAX_ITEMS: usize = 1_000_000;

/// The most (state, action) pairs.
pub(crate) const MAX_ROWS: usize = 5_000_000;

/// The most non-zero probabilities in T and Z together.
pub(crate) const MAX_ENTRIES: usize = 20_000_000;

/// The most bytes in a name.
pub(crate) const MAX_NAME: usize = 1000;

pub(crate) fn check_count(kind: &str, count: usize) -> Result<()> {
    match count {
        0 => Err(Error::new(format!("a model needs at least one {kind}"))),
        1..=MAX_ITEMS => Ok(()),
        _ => Err(Error::new(format!("{count} {kind}s are past the limit of {MAX_ITEMS}"))),
    }
}

pub(crate) fn check_name(kind: &str, name: &str) -> Result<()> {
    let fault = match name.len() {
        0 => "is empty".to_owned(),
        1..=MAX_NAME if !name.contains(char::is_control) => return Ok(()),
        1..=MAX_NAME => "has a control character".to_owned(),
        _ => format!("is past the limit of {MAX_NAME} bytes"),
    };
    Err(Error::new(format!("the {kind} name `{}` {fault}", excerpt(name))))
}

/// The number of (state, action) pairs.
pub(crate) fn check_rows(states: usize, actions: usize) -> Result<usize> {
    states.checked_mul(actions).filter(|rows| *rows <= MAX_ROWS).ok_or_else(|| {
        Error::new(format!("{states} states × {actions} actions are past the limit of {MAX_ROWS} pairs"))
    })
}

pub(crate) fn check_entries(entries: usize) -> Result<()> {
    if entries <= MAX_ENTRIES {
        return Ok(());
    }
    Err(Error::new(format!("the tables are past the limit of {MAX_ENTRIES} non-zero entries")))
}
