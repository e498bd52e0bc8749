//! The layout of a grid world, for figures and episodes.

use std::fmt;

/// A square of a grid, counted from the lower left. It displays as `x1y2`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Cell {
    pub x: usize,
    pub y: usize,
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "x{}y{}", self.x, self.y)
    }
}

/// Where the states of a built-in grid world lie.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Grid {
    pub width: usize,
    pub height: usize,
    /// The agent's cell in each state.
    pub cells: Vec<Cell>,
    /// The goal in each state, hidden or not.
    pub goals: Vec<Cell>,
    /// Where the agent truly starts.
    pub start: Cell,
    /// The cell that shows where the goal is.
    pub cue: Option<Cell>,
}
