//! The model in whole numbers, and what is known at one stage.
//!
//! At a stage, the whole number x stands for the value x / (D_R · `scale`). A step multiplies a belief's weights by
//! D_T, and by D_Z if it observes, so `scale` grows by those and by D_γ.

use dashu_base::Gcd;
use dashu_int::IBig;
use dashu_ratio::RBig;

use super::Fault::Unproved;
use super::vector::{Groups, Sum, Vector, find, mass, width};
use super::{Model, Result, Room};

/// T or Z. A probability is weight × its row's factor / `denominator`, so the entries themselves stay short.
pub(super) struct Rows<'m> {
    pub rows: &'m [Vec<Vector>],
    factors: Vec<Vec<IBig>>,
    pub denominator: IBig,
}

impl<'m> Rows<'m> {
    fn new(rows: &'m [Vec<Vector>], room: &mut Room) -> Result<Self> {
        let totals = rows.iter().flatten().map(mass);
        let denominator = common_multiple(totals, rows.len() * rows[0].len(), room)?;
        let factors = rows.iter().map(|rows| rows.iter().map(|row| &denominator / mass(row)).collect()).collect();
        Ok(Self { rows, factors, denominator })
    }

    pub fn row(&self, action: usize, state: usize) -> (&IBig, &'m Vector) {
        (&self.factors[action][state], &self.rows[action][state])
    }
}

/// The least common multiple of `numbers`. Pays for `copies` of it.
pub(super) fn common_multiple(numbers: impl Iterator<Item = IBig>, copies: usize, room: &mut Room) -> Result<IBig> {
    let mut multiple = IBig::ONE;
    for number in numbers {
        let remainder = &multiple % &number;
        if !remainder.is_zero() {
            multiple *= &number / remainder.gcd(&number);
            Room(room.0).array(copies, width([&multiple]))?;
        }
    }
    room.array(copies, width([&multiple])).map(|_| multiple)
}

/// The model in whole numbers, with costs negated.
pub(super) struct Scaled<'m> {
    pub states: usize,
    pub observations: usize,
    pub transitions: Rows<'m>,
    pub emissions: Rows<'m>,
    /// γ = g / D_γ.
    pub discount: &'m RBig,
    /// D_R · R, indexed `[action][state]`.
    pub gains: Vec<Vec<IBig>>,
    /// D_R times the terminal vectors, of which there is at least one.
    pub terminal: Vec<Vec<IBig>>,
    /// D_R.
    pub denominator: IBig,
}

impl<'m> Scaled<'m> {
    /// Also gives the stage (0, 0).
    pub fn new(model: &'m Model, room: &mut Room) -> Result<(Self, Stage)> {
        let (states, observations) = (model.states.len(), model.observations.len());
        let zeros = [vec![RBig::ZERO; states]];
        let terminal = if model.terminal.is_empty() { &zeros[..] } else { &model.terminal };
        let denominators = model.rewards.iter().chain(terminal).flatten().map(|x| x.denominator().clone().into());
        let denominator = common_multiple(denominators, (model.rewards.len() + 4 * terminal.len()) * states, room)?;
        let signed = if model.costs { -&denominator } else { denominator.clone() };
        let scale = |vectors: &[Vec<RBig>]| -> Vec<Vec<IBig>> {
            vectors.iter().map(|v| v.iter().map(|x| &signed / x.denominator() * x.numerator()).collect()).collect()
        };
        let (gains, table) = (scale(&model.rewards), scale(terminal));
        let plans = table.iter().map(|v| Plan { action: 0, values: v.iter().cloned().enumerate().collect() }).collect();
        let width = width(gains.iter().chain(&table).flatten()) + width([&IBig::ONE]);
        let terminal = table.clone();
        let last = Stage { key: (0, 0), scale: IBig::ONE, table, plans, lemmas: Vec::new(), width, paid: 0 };
        let (transitions, emissions) = (Rows::new(&model.transitions, room)?, Rows::new(&model.emissions, room)?);
        let discount = &model.discount;
        Ok((Self { states, observations, transitions, emissions, discount, gains, terminal, denominator }, last))
    }

    /// D_T times the prediction from `belief`. Its weights are paid for at `bytes` each.
    pub fn predict(
        &self,
        belief: &Vector,
        action: usize,
        sums: &mut Groups<Sum>,
        bytes: usize,
        room: &mut Room,
    ) -> Result<Vector> {
        let successors: usize = belief.iter().map(|(state, _)| self.transitions.rows[action][*state].len()).sum();
        room.spend(3 * successors.min(self.states), bytes)?;
        for (state, weight) in belief {
            let (factor, row) = self.transitions.row(action, *state);
            let weight = weight * factor;
            row.iter().for_each(|(reached, chance)| sums.at(*reached).add(&weight, chance));
        }
        Ok(sums.totals())
    }

    /// The stage `key` that comes before `after`, with nothing known yet.
    pub fn stage(&self, key: Key, after: &Stage) -> Stage {
        let mut step = &self.transitions.denominator * self.discount.denominator();
        if key.1 == 0 {
            step *= &self.emissions.denominator;
        }
        let scale = step * &after.scale;
        let width = after.width + width([&scale]) - width([&after.scale]);
        Stage { key, scale, table: Vec::new(), plans: Vec::new(), lemmas: Vec::new(), width, paid: 0 }
    }

    /// The plan on `support` that takes `action` at `stage`, and goes on with `next`.
    pub fn plan(
        &self,
        stage: &Stage,
        support: &[usize],
        action: usize,
        next: &[&Plan],
        sums: &mut Groups<Sum>,
    ) -> Result<Plan> {
        let successors = support.iter().flat_map(|state| self.transitions.row(action, *state).1);
        successors.for_each(|(reached, _)| _ = sums.at(*reached));
        let mut ahead = sums.totals();
        let observed = stage.key.1 == 0;
        let mut possible = Vec::new();
        if next.len() > 1 {
            Unproved.unless(observed, "a plan cannot depend on an observation that is lost")?;
            possible.extend(ahead.iter().flat_map(|(at, _)| self.emissions.row(action, *at).1).map(|(o, _)| *o));
            possible.sort_unstable();
            possible.dedup();
            Unproved.unless(possible.len() == next.len(), "a plan needs one plan for each possible observation")?;
        }

        let mut sum = Sum::default();
        for (reached, value) in &mut ahead {
            let alpha = |index: usize| {
                let undefined = || Unproved.because(format!("the plan that follows is not defined at state {reached}"));
                find(&next[index].values, *reached).ok_or_else(undefined)
            };
            *value = if next.len() > 1 {
                let (factor, row) = self.emissions.row(action, *reached);
                for (observation, weight) in row {
                    sum.add(weight, alpha(possible.partition_point(|other| other < observation))?);
                }
                sum.take() * factor
            } else if observed {
                alpha(0)? * &self.emissions.denominator
            } else {
                alpha(0)?.clone()
            };
        }
        let values = support.iter().map(|&state| {
            let (factor, row) = self.transitions.row(action, state);
            for (reached, weight) in row {
                sum.add(weight, find(&ahead, *reached).expect("`ahead` has every successor"));
            }
            (state, self.bellman(stage, &self.gains[action][state], sum.take() * factor))
        });
        Ok(Plan { action, values: values.collect() })
    }

    /// r + γ × `future`, where `future` is in the units of the stage after `stage`.
    pub fn bellman(&self, stage: &Stage, gain: &IBig, future: IBig) -> IBig {
        gain * &stage.scale + future * self.discount.numerator()
    }
}

/// (rewards to go, observations to be lost).
pub(super) type Key = (usize, usize);

/// The stage `steps` after `key`.
pub(super) fn after(key: Key, steps: usize) -> Option<Key> {
    Some((key.0.checked_sub(steps)?, key.1.saturating_sub(steps)))
}

pub(super) struct Stage {
    pub key: Key,
    pub scale: IBig,
    /// Invariant: Q(b, a) ≤ `table[a]`·b at every b. At (0, 0), the terminal vectors.
    pub table: Vec<Vec<IBig>>,
    pub plans: Vec<Plan>,
    /// Invariant: V(vector) ≤ bound.
    pub lemmas: Vec<(Vector, IBig)>,
    /// About the most bytes in a value at a belief of mass 1.
    pub width: usize,
    /// The bytes paid for this stage's contents.
    pub paid: usize,
}

/// Invariant: `values`·b ≤ Q(b, `action`) at every b that has weight only where `values` is defined.
pub(super) struct Plan {
    pub action: usize,
    pub values: Vector,
}
