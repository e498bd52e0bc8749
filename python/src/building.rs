//! Builds a model from the sparse tables that the package's adapters make.

use evpo::{ModelBuilder, Number, Repairs, Sense};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::errors::OrRaise;
use crate::model::Model;
use crate::numbers::{Fraction, Given};
use crate::running::abandonable;

/// `evpo._tables.Sparse`: the positions of a table's non-zero entries on each axis, and their numbers.
#[derive(FromPyObject)]
pub struct Sparse<'py> {
    positions: Vec<Bound<'py, PyAny>>,
    numbers: Bound<'py, PyAny>,
    /// The numbers are single-precision floats that were widened.
    single: bool,
}

impl Sparse<'_> {
    fn each<const AXES: usize>(
        &self,
        name: &str,
        mut set: impl FnMut([usize; AXES], &dyn Number) -> evpo::Result<()>,
    ) -> PyResult<()> {
        let (py, count) = (self.numbers.py(), self.numbers.len()?);
        // An empty array has no aligned buffer to read.
        if count == 0 {
            return Ok(());
        }
        let read = |axis: &Bound<PyAny>| axis.extract::<PyBuffer<u64>>()?.to_vec(py);
        let positions: Vec<Vec<u64>> = self.positions.iter().map(read).collect::<PyResult<_>>()?;
        if positions.len() != AXES || positions.iter().any(|axis| axis.len() != count) {
            return Err("a sparse table has the wrong shape").or_raise();
        }
        let mut set = |at: usize, number: &dyn Number| {
            set(std::array::from_fn(|axis| positions[axis][at] as usize), number).or_raise()
        };
        if self.numbers.is_instance_of::<PyList>() {
            let mut numbers = (0..count).zip(self.numbers.try_iter()?);
            return numbers.try_for_each(|(at, number)| set(at, Given::read(name, &number?)?.number()));
        }
        let floats = self.numbers.extract::<PyBuffer<f64>>()?.to_vec(py)?;
        let mut floats = floats.into_iter().enumerate();
        floats.try_for_each(|(at, float)| if self.single { set(at, &(float as f32)) } else { set(at, &float) })
    }
}

/// For an adapter that must multiply or add entries. Every other number reaches the builder as it was given.
#[pyclass(module = "evpo._native")]
pub struct NumberReader {
    strict: bool,
    repairs: Repairs,
}

#[pymethods]
impl NumberReader {
    #[new]
    fn new(strict: bool) -> Self {
        Self { strict, repairs: Repairs::default() }
    }

    /// The fraction that an entry of the array `name` stands for.
    fn fraction(&mut self, name: &str, number: &Bound<PyAny>, single: bool) -> PyResult<Fraction> {
        let fraction = match single {
            true => number.extract::<f32>()?.fraction(),
            false if self.strict => Given::read(name, number)?.number().fraction(),
            false => self.repairs.remove_noise(Given::read(name, number)?.number()),
        };
        fraction.map(Fraction).map_err(|error| format!("in `{name}`: {error}")).or_raise()
    }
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
    reader: Option<PyRef<'py, NumberReader>>,
}

#[pyfunction]
pub fn build(py: Python, tables: Tables) -> PyResult<Model> {
    let mut builder = ModelBuilder::new(tables.states, tables.actions, tables.observations).or_raise()?;
    tables
        .transitions
        .each("transitions", |[state, action, next], p| builder.transition(state, action, next, p).map(drop))?;
    tables
        .emissions
        .each("emissions", |[action, reached, seen], p| builder.emission(action, reached, seen, p).map(drop))?;
    if let Some(rewards) = &tables.rewards {
        match rewards.positions.len() {
            1 => rewards.each("rewards", |[seen], value| builder.observation_reward(seen, value).map(drop)),
            2 => rewards.each("rewards", |[state, action], value| builder.reward(state, action, value).map(drop)),
            _ => rewards.each("rewards", |[state, action, next], value| {
                builder.transition_reward(state, action, next, value).map(drop)
            }),
        }?;
    }
    if let Some(start) = &tables.start {
        // Without any entry the start would be uniform, and not refused for its lack of mass.
        builder.start(0, 0).or_raise()?;
        start.each("start", |[state], p| builder.start(state, p).map(drop))?;
    }
    builder.discount(Given::read("discount", &tables.discount)?.number()).or_raise()?;
    builder.sense(if tables.costs { Sense::Cost } else { Sense::Reward }).strict(tables.strict);
    let repairs = tables.reader.map_or_default(|reader| reader.repairs.clone());
    let model = abandonable(py, move || builder.build())?.with_name(tables.name).with_repairs(&repairs);
    Ok(Model::new(model))
}
