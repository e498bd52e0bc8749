//! Formats results as tables.
