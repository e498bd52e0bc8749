//! Restates gains as costs, which are never negative, by subtracting them from a ceiling.
//!
//! For any Φ with Φ_n(s) ≥ R(s, a) + γ Σ T Φ_{n-1}, the difference is the cost of a in s. Then V_n(b) = b·Φ_n − C_n(b),
//! where C is the least expected total cost. A *flat* Φ earns the greatest reward at every step. A *shaped* one is the
//! MDP bound, so that a plan which needs no information costs exactly zero. Lean: `cost_succ`, `cost_nonneg`.

use super::*;

pub struct Costs {
    pub horizon: usize,
    /// Φ by steps left. Empty when it is flat.
    pub ceilings: Vec<MdpValues>,
    /// By steps left, and the last stands for all that follow. At 0 steps the choices are the terminal vectors.
    tables: Vec<Vectors>,
    range: Range,
    /// Costs are in units of 2^unit, which no total cost exceeds.
    pub unit: isize,
}

impl Costs {
    pub(super) fn flat(model: &Model, horizon: usize) -> Self {
        let (range, states, terminal) = (Range::of(model), model.states().count(), model.terminal_gains());
        let widest = range.rewards.width() * Exact::from(horizon) + range.terminal.width();
        let unit = widest.numerator().bit_len() as isize - widest.denominator().bit_len() as isize + 1;
        let last = Vectors::new(terminal.len().max(1), states, |vector, state| {
            terminal.get(vector).map_or(0.0, |gains| scaled(&(&range.terminal.upper - &gains[state]), unit))
        });
        let each = Vectors::new(model.actions().count(), states, |action, state| {
            scaled(&(&range.rewards.upper - model.gain(State::new(state), Action::new(action))), unit)
        });
        Self { horizon, ceilings: Vec::new(), tables: vec![last, each], range, unit }
    }

    pub(super) fn shape(&mut self, model: &Model, integers: &Integers, meter: &mut Meter<'_>) -> Option<()> {
        let (mut tables, entries) = (Vec::new(), model.transition_entries() / model.states().count());
        for steps in 0..=self.horizon {
            let mut table = self.at(steps).clone();
            let ceiling = MdpValues::before(self.ceilings.last(), (model, integers), |state, choices, best, over| {
                for (choice, value) in choices.iter().enumerate() {
                    table.set(choice, state.position(), scaled_ratio(&(best - value).unsigned_abs(), over, self.unit));
                }
                meter.hold(8 * (choices.len() + words(over) + 8));
                meter.spend(entries * (10 + words(over))).ok_or(())
            });
            self.ceilings.push(ceiling.ok()?);
            tables.push(table);
        }
        self.tables = tables;
        Some(())
    }

    /// The immediate cost of each choice in each state, with `steps` left.
    pub fn at(&self, steps: usize) -> &Vectors {
        &self.tables[steps.min(self.tables.len() - 1)]
    }

    /// Encloses b·Φ. A gain is that less a cost.
    pub(super) fn ceiling(&self, model: &Model, belief: &Belief, steps: usize) -> Value {
        let flat = || range::discounted(model, &self.range.rewards.upper, &self.range.terminal.upper, steps);
        self.ceilings.get(steps).map_or_else(flat, |values| Value::point(values.mean(belief)))
    }
}

/// A cost in units of 2^unit. One below zero counts as zero.
pub(super) fn scaled(cost: &Exact, unit: isize) -> f64 {
    cost.numerator().as_ubig().map_or(0.0, |numerator| scaled_ratio(numerator, cost.denominator(), unit))
}
