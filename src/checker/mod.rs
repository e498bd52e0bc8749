//! Checks certificates without the solver.
