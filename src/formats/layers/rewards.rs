//! Rewards written in layers, and their folding into R(s, a) = Σ T(s'|s,a) Z(o|a,s') R(a,s,s',o).

use dashu_base::BitTest;
use dashu_int::UBig;
use hashbrown::HashMap;

use super::patterns::Patterns;
use super::{Axis, Ledger, Point, Role};
use crate::error::Result;
use crate::model::{Action, Distinct, Distribution, Index, Observation, State, Tables, limits};
use crate::number::{Exact, Literal, within_digits};

/// One reward function of any of the four roles.
pub(in crate::formats) struct RewardLayers {
    patterns: Patterns,
    /// The number of each statement. Number 0 is the zero beneath all that the file says.
    numbers: Vec<Literal>,
}

impl RewardLayers {
    pub fn new(axes: Vec<Axis>) -> Result<Self> {
        Ok(Self { patterns: Patterns::new(axes)?, numbers: vec![Literal::ZERO] })
    }

    pub fn set(&mut self, pattern: &[Option<u32>], number: Literal, ledger: &mut Ledger) -> Result<()> {
        ledger.written.add_literal(&number)?;
        self.patterns.insert(pattern, self.numbers.len() as u32);
        self.numbers.push(ledger.rule.number(number));
        Ok(())
    }
}

/// Fills in `tables.gains` with the sum of `functions`, averaged over the repaired rows.
pub(in crate::formats) fn fold_rewards(
    functions: &[RewardLayers],
    tables: &mut Tables,
    ledger: &mut Ledger,
) -> Result<()> {
    let mut folds: Vec<_> = functions.iter().map(|function| Fold::new(function, tables)).collect();
    let (mut gains, mut slots) = (Distinct::new(), Vec::with_capacity(tables.transitions.len()));
    for action in tables.actions.iter() {
        folds.iter_mut().for_each(|fold| fold.arrivals.clear());
        let runs = folds.iter().map(|fold| fold.run(action));
        let run = runs.fold(tables.states.count(), usize::min);
        for state in tables.states.iter().step_by(run) {
            let mut sum = Exact::ZERO;
            for fold in &mut folds {
                let value = fold.at_state(action, state, ledger)?;
                sum = if sum.is_zero() { value } else { within_digits(sum + value)? };
            }
            ledger.built.add(run * limits::excess(&sum))?;
            let (slot, is_new) = gains.insert(tables.sense.gain(sum));
            ledger.built.hold(if is_new { limits::BYTES_PER_STORED } else { 0 })?;
            slots.extend(std::iter::repeat_n(slot, run));
        }
    }
    tables.gains = gains.into_list(slots);
    Ok(())
}

/// Averages one function. It goes only as deep into a step as some statement does.
struct Fold<'a> {
    function: &'a RewardLayers,
    tables: &'a Tables,
    uses_next: bool,
    uses_observation: bool,
    /// Whether the mean over observations is the same from every state, given the statement beneath.
    arrivals_repeat: bool,
    /// Those means for the current action, by state reached, with the statement beneath.
    arrivals: HashMap<u32, (u32, Exact)>,
}

impl<'a> Fold<'a> {
    fn new(function: &'a RewardLayers, tables: &'a Tables) -> Self {
        let uses = |depth, role| function.patterns.uses(depth, role);
        Self {
            function,
            tables,
            uses_next: uses(Role::Next, Role::Next),
            uses_observation: uses(Role::Observation, Role::Observation),
            arrivals_repeat: !uses(Role::Observation, Role::State),
            arrivals: HashMap::new(),
        }
    }

    /// How many states in a row, from a multiple of that number, are sure to have the same mean.
    fn run(&self, action: Action) -> usize {
        let is_mean = self.uses_next || self.uses_observation;
        if is_mean { 1 } else { self.function.patterns.run(action.position() as u32) as usize }
    }

    fn at_state(&mut self, action: Action, state: State, ledger: &mut Ledger) -> Result<Exact> {
        let (a, s) = (action.position() as u32, state.position() as u32);
        let beneath = self.latest([a, s, 0, 0], 0, |depth| depth <= Role::State, ledger)?;
        let row = &self.tables.transitions[self.tables.cell(state, action)];
        if !self.uses_observation && self.uses_next {
            return self.mean(row, [a, s, 0, 0], Role::Next, beneath, ledger);
        } else if !self.uses_observation {
            return Ok(self.function.numbers[beneath as usize].exact());
        }
        let mut sum = Exact::ZERO;
        for (next, weight) in row.weights() {
            let point = [a, s, next.position() as u32, 0];
            let beneath = self.latest(point, beneath, |depth| depth == Role::Next, ledger)?;
            let seen = &self.tables.emissions[self.tables.cell(*next, action)];
            add_term(&mut sum, self.on_arrival(seen, point, beneath, ledger)?, weight, ledger)?;
        }
        within_digits(sum / row.total())
    }

    fn on_arrival(
        &mut self,
        seen: &Distribution<Observation>,
        point: Point,
        beneath: u32,
        ledger: &mut Ledger,
    ) -> Result<Exact> {
        let next = point[Role::Next as usize];
        if let Some((_, mean)) = self.arrivals.get(&next).filter(|(statement, _)| *statement == beneath) {
            return Ok(mean.clone());
        }
        ledger.spend(seen.weights().len())?;
        let mean = self.mean(seen, point, Role::Observation, beneath, ledger)?;
        if self.arrivals_repeat {
            ledger.built.add_excess(&mean)?;
            self.arrivals.insert(next, (beneath, mean.clone()));
        }
        Ok(mean)
    }

    /// The mean reward as `role` is drawn from `row`, where no deeper statement matters.
    fn mean<I: Index>(
        &self,
        row: &Distribution<I>,
        mut point: Point,
        role: Role,
        beneath: u32,
        ledger: &mut Ledger,
    ) -> Result<Exact> {
        let numbers = &self.function.numbers;
        let (mut sum, mut uncovered) = (Exact::ZERO, row.total().clone());
        for (item, weight) in row.weights() {
            point[role as usize] = item.position() as u32;
            let number = &numbers[self.latest(point, beneath, |depth| depth == role, ledger)? as usize];
            if *number != numbers[beneath as usize] {
                uncovered -= weight;
                add_term(&mut sum, number.exact(), weight, ledger)?;
            }
        }
        add_term(&mut sum, numbers[beneath as usize].exact(), &uncovered, ledger)?;
        within_digits(sum / row.total())
    }

    fn latest(&self, point: Point, beneath: u32, wanted: impl Fn(Role) -> bool, ledger: &mut Ledger) -> Result<u32> {
        self.function.patterns.charge(ledger)?;
        Ok(self.function.patterns.covering(point, wanted).fold(beneath, u32::max))
    }
}

fn add_term(sum: &mut Exact, value: Exact, weight: &UBig, ledger: &mut Ledger) -> Result<()> {
    if !value.is_zero() {
        // Adding long fractions takes time in the product of their lengths.
        let length = |number: &Exact| number.numerator().bit_len().max(number.denominator().bit_len());
        ledger.spend((length(sum) / 128) * (1 + length(&value) / 128))?;
        *sum = within_digits(value * weight + &*sum)?;
    }
    Ok(())
}
