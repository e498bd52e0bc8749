//! Restates gains as losses, which are never negative, by subtracting them from a ceiling.
//!
//! For any Φ with Φ_n(s) ≥ R(s, a) + γ Σ T Φ_{n-1}, call the difference the loss of a in s. Then V_n(b) = b·Φ_n − L_n(b),
//! where L is the least expected total loss. Where it is affordable Φ is the value of the fully observed problem, so a
//! loss is the exact regret of an action, and a plan that needs no information has a loss of exactly zero. Otherwise Φ
//! is the same in every state: the greatest reward at every step.

use std::sync::Arc;

use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};

use crate::model::Integers;
use crate::model::{Action, Belief, Index, Model, State};
use crate::number::words;
use crate::number::{Exact, Value};
use crate::solver::budget::Meter;
use crate::solver::float::{self, scaled_ratio};
use crate::solver::lanes::Vectors;
use crate::solver::range::{Range, discounted};

/// Past this horizon the exact ceiling costs more than it saves, unless its numbers do not grow.
const LONGEST_SHAPED: usize = 256;

/// The most word products that the exact ceiling may take.
const MOST_SHAPING_WORK: usize = 100_000_000;

/// The loss of every action in every state, at every number of steps up to a horizon.
pub struct Losses {
    /// By steps left, and the last stands for all that follow. At 0 steps the vectors are the terminal ones.
    tables: Vec<Arc<Vectors>>,
    /// Φ by steps left, as whole numbers and their denominator. Empty when Φ is the same in every state.
    ceilings: Vec<(Vec<IBig>, UBig)>,
    range: Range,
    /// Losses are in units of 2^unit, which no total loss exceeds.
    unit: isize,
}

impl Losses {
    /// `integers` allows an exact ceiling. `None` when the meter runs out.
    pub fn new(model: &Model, horizon: usize, integers: Option<&Integers>, meter: &mut Meter<'_>) -> Option<Self> {
        match integers.filter(|integers| is_affordable(model, horizon, integers)) {
            Some(integers) => Self::empty(model, horizon).shape(model, horizon, integers, meter),
            None => Some(Self::shifted(model, horizon)),
        }
    }

    /// With the same ceiling in every state.
    pub fn shifted(model: &Model, horizon: usize) -> Self {
        Self::empty(model, horizon).shift(model)
    }

    fn empty(model: &Model, horizon: usize) -> Self {
        let range = Range::of(model);
        let widest = range.rewards.width() * Exact::from(horizon) + range.terminal.width();
        let unit = widest.numerator().bit_len() as isize - widest.denominator().bit_len() as isize + 1;
        Self { tables: Vec::new(), ceilings: Vec::new(), range, unit }
    }

    pub fn at(&self, steps: usize) -> &Arc<Vectors> {
        &self.tables[steps.min(self.tables.len() - 1)]
    }

    /// Φ in each state, over some common denominator, unless it is the same in all.
    pub fn ceiling(&self, steps: usize) -> Option<&[IBig]> {
        self.ceilings.get(steps).map(|(values, _)| values.as_slice())
    }

    /// Encloses the mean of Φ at `belief`. A gain is that less a loss.
    pub fn mean_ceiling(&self, model: &Model, belief: &Belief, steps: usize) -> Value {
        match self.ceilings.get(steps) {
            Some((values, denominator)) => {
                let sum: IBig = belief.weights().iter().map(|(state, weight)| &values[state.position()] * weight).sum();
                Value::point(Exact::from_parts(sum, denominator * belief.total()))
            }
            None => discounted(model, &self.range.rewards.upper, &self.range.terminal.upper, steps),
        }
    }

    /// A loss as the search counts it, to three roundings. One below zero counts as zero.
    pub fn scaled(&self, loss: &Exact) -> f64 {
        loss.numerator().as_ubig().map_or(0.0, |numerator| scaled_ratio(numerator, loss.denominator(), self.unit))
    }

    /// The losses from `least` to `most`, in the units of the rewards.
    pub fn unscaled(&self, least: f64, most: f64) -> Value {
        let power = Exact::from(UBig::ONE << self.unit.unsigned_abs());
        let unit = if self.unit < 0 { Exact::ONE / power } else { power };
        Value::between(float::exact(least), float::exact(most)).weighted(&unit)
    }

    fn shift(self, model: &Model) -> Self {
        let states = model.states().count();
        let below = |ceiling: &Exact, gain: &Exact| self.scaled(&(ceiling - gain));
        let terminal = model.terminal_gains();
        let mut last = Vectors::zeros(terminal.len().max(1), states);
        for (vector, gains) in terminal.iter().enumerate() {
            gains.iter().enumerate().for_each(|(s, gain)| last.set(vector, s, below(&self.range.terminal.upper, gain)));
        }
        let mut each = Vectors::zeros(model.actions().count(), states);
        for (state, action) in model.pairs() {
            each.set(action.position(), state.position(), below(&self.range.rewards.upper, model.gain(state, action)));
        }
        Self { tables: vec![Arc::new(last), Arc::new(each)], ..self }
    }

    /// Value iteration on the fully observed problem, in exact integers.
    fn shape(mut self, model: &Model, horizon: usize, integers: &Integers, meter: &mut Meter<'_>) -> Option<Self> {
        let terminal = model.terminal_gains();
        self.push_stage(model, terminal.len().max(1), integers.rewards.clone(), |_, vector, state| {
            terminal.get(vector).map_or(IBig::ZERO, |gains| integers.whole(&gains[state.position()]))
        });
        let (growth, mut scale, entries) = (integers.growth(model, false), UBig::ONE, model.transition_entries());
        for steps in 1..=horizon {
            scale *= &growth;
            self.push_stage(model, model.actions().count(), &scale * &integers.rewards, |next, action, state| {
                integers.backup(model, (state, Action::new(action)), &scale, |reached| &next[reached.position()])
            });
            meter.hold(self.at(steps).bytes() + model.states().count() * 8 * (words(&scale) + 3));
            meter.charge(entries * (10 + words(&scale)));
            if meter.exhausted() {
                return None;
            }
        }
        Some(self)
    }

    /// Adds the stage at which choice i in state s is worth `value(previous ceiling, i, s) / denominator`.
    fn push_stage(
        &mut self,
        model: &Model,
        choices: usize,
        denominator: UBig,
        value: impl Fn(&[IBig], usize, State) -> IBig,
    ) {
        let previous = self.ceilings.last().map_or(&[][..], |(values, _)| values);
        let mut table = Vectors::zeros(choices, model.states().count());
        let mut values = Vec::with_capacity(choices);
        let best_in = |state: State| {
            values.extend((0..choices).map(|choice| value(previous, choice, state)));
            let best: IBig = values.iter().max().cloned().unwrap_or_default();
            for (choice, value) in values.drain(..).enumerate() {
                table.set(
                    choice,
                    state.position(),
                    scaled_ratio(&(&best - value).unsigned_abs(), &denominator, self.unit),
                );
            }
            best
        };
        let ceiling = model.states().iter().map(best_in).collect();
        self.tables.push(Arc::new(table));
        self.ceilings.push((ceiling, denominator));
    }
}

fn is_affordable(model: &Model, horizon: usize, integers: &Integers) -> bool {
    let growth = integers.growth(model, false);
    let longest = words(&integers.rewards) + horizon * (growth.bit_len() - 1) / 64;
    let work = model.transition_entries().saturating_mul(horizon).saturating_mul(longest);
    (growth.is_one() || horizon <= LONGEST_SHAPED) && work <= MOST_SHAPING_WORK
}
