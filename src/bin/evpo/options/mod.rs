//! The groups of options that commands share, so that each option means the same wherever it appears.

mod format;
mod limits;
mod model;
mod query;

pub use format::FormatArgs;
pub use limits::{LimitArgs, TimeLimit, parse_size, parse_time};
pub use model::ModelArgs;
pub use query::{BlindArgs, QueryArgs};
