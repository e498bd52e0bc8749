//! Reads and writes model files.

mod load;

pub use load::{LoadOptions, load};
