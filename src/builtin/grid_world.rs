//! What the three grid worlds share: their states, moves and rewards.

use std::sync::Arc;

use itertools::iproduct;

use crate::error::Result;
use crate::model::{
    Belief, Cell, Distribution, Grid, Index, Model, Names, Observation, RowRule, Sense, SharedList, State, Tables,
    limits,
};
use crate::number::Exact;

/// Each action with its step in x and y.
const MOVES: [(&str, isize, isize); 5] =
    [("up", 0, 1), ("right", 1, 0), ("down", 0, -1), ("left", -1, 0), ("stay", 0, 0)];

pub(super) const ORIGIN: Cell = Cell { x: 0, y: 0 };

/// A grid with one state for each (goal, cell).
pub(super) struct GridWorld {
    /// The upper right cell.
    pub corner: Cell,
    pub goals: Vec<Cell>,
    pub start: Cell,
    pub cue: Option<Cell>,
}

impl GridWorld {
    /// Every cell, row by row from the bottom.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + Clone + use<> {
        iproduct!(0..=self.corner.y, 0..=self.corner.x).map(|(y, x)| Cell { x, y })
    }

    /// Where `cell` stands in [`cells`](Self::cells).
    pub fn position(&self, cell: Cell) -> usize {
        cell.y * (self.corner.x + 1) + cell.x
    }

    pub fn area(&self) -> usize {
        self.position(self.corner) + 1
    }

    pub fn state(&self, goal: usize, cell: Cell) -> State {
        State::new(goal * self.area() + self.position(cell))
    }

    /// At the start for certain, with this `prior` over the goals.
    pub fn known_start(&self, prior: Vec<Exact>) -> Belief {
        let masses = prior.into_iter().enumerate().map(|(goal, chance)| (self.state(goal, self.start), chance));
        Belief::from_masses(masses.collect()).expect("a prior has mass")
    }

    /// The model, given what is seen and earned in each (goal, cell).
    pub fn build(
        &self,
        observations: Vec<String>,
        start: Belief,
        emission: impl Fn(usize, Cell) -> Distribution<Observation>,
        reward: impl Fn(usize, Cell) -> Exact,
    ) -> Result<Model> {
        limits::check_rows(self.goals.len() * self.area(), MOVES.len())?;
        let places: Vec<(usize, Cell)> = iproduct!(0..self.goals.len(), self.cells()).collect();
        let (mut transitions, mut emissions, mut gains) = (SharedList::new(), SharedList::new(), SharedList::new());
        let mut size = limits::Size::default();
        for (action, (_, right, up)) in MOVES.into_iter().enumerate() {
            for (state, &(goal, cell)) in places.iter().enumerate() {
                let x = cell.x.saturating_add_signed(right).min(self.corner.x);
                let y = cell.y.saturating_add_signed(up).min(self.corner.y);
                transitions.push(Distribution::certain(self.state(goal, Cell { x, y })));
                if action == 0 {
                    emissions.push(emission(goal, cell));
                    size.add_over(MOVES.len() * (1 + emissions[state].weights().len()), emissions[state].total())?;
                    gains.push_shared(reward(goal, cell));
                } else {
                    emissions.repeat(state);
                    gains.repeat(state);
                }
            }
        }
        let name = |&(goal, cell): &(usize, Cell)| match self.goals[..] {
            [_] => cell.to_string(),
            _ => format!("{cell}-goal-{}", self.goals[goal]),
        };
        let tables = Tables {
            states: Names::new(places.iter().map(name).collect())?,
            actions: Names::new(MOVES.map(|(name, ..)| name.to_owned()).into())?,
            observations: Names::new(observations)?,
            transitions,
            emissions,
            gains,
            sense: Sense::Reward,
            start,
            visible: Vec::new(),
        };
        let mut model = Model::new(tables, RowRule::new(false));
        let (goals, cells) = places.iter().map(|&(goal, cell)| (self.goals[goal], cell)).unzip();
        let (width, height) = (self.corner.x + 1, self.corner.y + 1);
        model.origin.grid = Some(Arc::new(Grid { width, height, cells, goals, start: self.start, cue: self.cue }));
        Ok(model)
    }
}
