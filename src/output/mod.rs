//! Formats results as tables.
//!
//! Two rules hold in every format: a rounded or enclosed number never looks exact, and users' names stay plain text.

mod cell;
mod decimal;
mod description;
mod enumeration;
mod escape;
mod layout;
mod provenance;
mod solution;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use cell::{Cell, phrase};
pub(crate) use solution::{action_headings, action_values, belief_headings, belief_values, title};
pub use table::{Table, TableFormat};
