//! Reads and writes model files.

mod alpha;
mod delimited;
mod extras;
mod json;
mod layers;
mod load;
mod pomdp;
mod pomdpx;
mod text;
pub(crate) mod xml;

pub(crate) use alpha::parse_alpha;
pub use alpha::{parse_terminal_values, read_terminal_values};
pub(crate) use delimited::Delimited;
pub use load::{LoadOptions, load, read_model};
pub(crate) use text::{content_lines, read_bytes, read_text};
