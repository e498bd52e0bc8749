//! Reads a number as the fraction that it spells.
