//! Measures how wrong an approximate solver is.
