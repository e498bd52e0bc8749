//! evpo's own JSON format for models.

mod node;
mod read;
mod write;

pub(super) use node::Node;
pub(super) use read::read;

/// The value of the `format` field.
const FORMAT: &str = "evpo-model";
