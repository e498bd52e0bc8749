//! What the search keeps about one support at one stage, and the linear algebra that proposes how to reuse it.

pub mod alpha_set;
pub mod mixture;
pub mod packing;
pub mod point_set;
pub mod regions;
pub mod transposition;
