//! Tables and figures for a write-up.
