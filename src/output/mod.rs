//! Every result as tables and as JSON.
//!
//! Two rules hold in every format: a rounded or enclosed number never looks exact, and users' names stay plain text.

mod audit;
mod cell;
mod decimal;
mod description;
mod documents;
mod enumeration;
mod escape;
mod format;
mod json;
mod layout;
mod provenance;
mod solution;
mod stats;
mod table;
#[cfg(test)]
mod tests;
mod trace;
mod verified;

pub use audit::AuditOutput;
pub(crate) use cell::{Cell, phrase};
pub use format::{Format, TableFormat};
pub use table::Table;
