//! Builds a model from the sparse tables that the package's adapters make.

use evpo::{ModelBuilder, Sense};
use pyo3::prelude::*;

use crate::convert::{self, OrRaise};
use crate::model::Model;

/// The non-zero entries of a table: a list of positions for each axis, and the numbers.
#[derive(FromPyObject)]
pub struct Sparse<'py> {
    positions: Vec<Vec<usize>>,
    numbers: Vec<Bound<'py, PyAny>>,
    /// The numbers are single-precision floats that were widened.
    single: bool,
}

impl Sparse<'_> {
    fn each<const AXES: usize>(&self, mut set: impl FnMut([usize; AXES], String) -> evpo::Result<()>) -> PyResult<()> {
        if self.positions.len() != AXES || self.positions.iter().any(|axis| axis.len() != self.numbers.len()) {
            return Err("a sparse table has the wrong shape").or_raise();
        }
        for (at, number) in self.numbers.iter().enumerate() {
            let text = spelling(number, self.single)?;
            set(std::array::from_fn(|axis| self.positions[axis][at]), text).or_raise()?;
            if at % 65536 == 0 {
                number.py().check_signals()?;
            }
        }
        Ok(())
    }
}

fn spelling(number: &Bound<PyAny>, single: bool) -> PyResult<String> {
    if single { Ok(format!("{:e}", number.extract::<f32>()?)) } else { convert::spelling(number) }
}

/// The fraction that an entry of a table stands for.
#[pyfunction]
pub fn fraction(number: &Bound<PyAny>, single: bool) -> PyResult<evpo::Rational> {
    evpo::parse_number(&spelling(number, single)?).or_raise()
}

/// `evpo._tables.Tables`.
#[derive(FromPyObject)]
pub struct Tables<'py> {
    name: String,
    states: Vec<String>,
    actions: Vec<String>,
    observations: Vec<String>,
    transitions: Sparse<'py>,
    emissions: Sparse<'py>,
    rewards: Option<Sparse<'py>>,
    start: Option<Sparse<'py>>,
    discount: Bound<'py, PyAny>,
    costs: bool,
    strict: bool,
}

#[pyfunction]
pub fn build(py: Python, tables: Tables) -> PyResult<Model> {
    let mut builder = ModelBuilder::new(tables.states, tables.actions, tables.observations).or_raise()?;
    tables.transitions.each(|[state, action, next], p| builder.transition(state, action, next, p).map(drop))?;
    tables.emissions.each(|[action, reached, seen], p| builder.emission(action, reached, seen, p).map(drop))?;
    if let Some(rewards) = &tables.rewards {
        match rewards.positions.len() {
            1 => rewards.each(|[seen], value| builder.observation_reward(seen, value).map(drop)),
            2 => rewards.each(|[state, action], value| builder.reward(state, action, value).map(drop)),
            _ => rewards
                .each(|[state, action, next], value| builder.transition_reward(state, action, next, value).map(drop)),
        }?;
    }
    if let Some(start) = &tables.start {
        // Without any entry the start would be uniform, and not refused for its lack of mass.
        builder.start(0, 0).or_raise()?;
        start.each(|[state], p| builder.start(state, p).map(drop))?;
    }
    builder.discount(convert::fraction(&tables.discount)?).or_raise()?;
    builder.sense(if tables.costs { Sense::Cost } else { Sense::Reward }).strict(tables.strict);
    Ok(py.detach(|| builder.build()).or_raise()?.with_name(tables.name).into())
}
