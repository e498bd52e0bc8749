//! The model in floats for the point-based engine, cut into *domains*: sets of states that many beliefs share.
//!
//! A vector is dense on its domain, which suits vector instructions, and says nothing of the other states, which keeps
//! a large model sparse. Anyone may propose the domains. Building the layout checks that no step leaves them.

mod maps;

use dashu_base::{BitTest, Signed, UnsignedAbs};
use itertools::Itertools;
pub use maps::{Branch, Matrix};

use crate::budget::Meter;
use crate::model::{Action, Belief, Index, Model, State};
use crate::number::Exact;
use crate::number::float::{ratio, rounded, scaled_ratio};

/// The horizon that never ends, and the level that never sees.
pub const FOREVER: usize = usize::MAX;

/// A *level* is how many of the coming observations are lost.
pub fn level_after(level: usize) -> usize {
    if level == FOREVER { FOREVER } else { level.saturating_sub(1) }
}

/// A proposed domain.
#[derive(Clone, Default)]
pub struct Outline {
    pub level: usize,
    /// For beliefs that still await an observation, the first action that has its likelihoods.
    pub sensor: Option<usize>,
    /// In increasing order.
    pub states: Vec<u32>,
    /// The domain after each action or, with a sensor, after each possible observation.
    pub next: Vec<usize>,
}

pub struct Domain {
    pub level: usize,
    pub sensor: Option<usize>,
    pub states: Vec<u32>,
    /// One for each possible observation. Without a sensor there is one, which changes nothing.
    pub branches: Vec<Branch>,
    /// One for each action. With a sensor there are none.
    pub steps: Vec<Step>,
}

/// What one action does on a domain.
pub struct Step {
    /// The domain of the prediction.
    pub next: usize,
    pub transitions: Matrix,
    pub rewards: Vec<f64>,
}

/// Anyone may read it, but nothing can change it once it is built, since the kernel relies on it.
pub struct Layout<'m>(Parts<'m>);

impl<'m> std::ops::Deref for Layout<'m> {
    type Target = Parts<'m>;

    #[inline(always)]
    fn deref(&self) -> &Parts<'m> {
        &self.0
    }
}

pub struct Parts<'m> {
    pub model: &'m Model,
    pub discount: f64,
    /// Gains are in units of 2^unit, which no reward or terminal value exceeds in magnitude.
    pub unit: isize,
    /// In increasing order, with all that come after them.
    pub levels: Vec<usize>,
    /// Each action, on all the states.
    pub everywhere: Vec<Step>,
    /// There is at least one.
    pub terminal: Vec<Vec<f64>>,
    pub domains: Vec<Domain>,
    /// The widest domain, the longest row of T and the most branches, added up.
    pub terms: usize,
    simd: pulp::Arch,
}

/// For each action, the first that has the same likelihoods. `None` when the meter runs out.
pub fn sensors(model: &Model, meter: &mut Meter<'_>) -> Option<Vec<usize>> {
    let (mut distinct, mut sensors) = (Vec::new(), Vec::new());
    for action in model.actions().iter() {
        let agreeing = |other: Action| {
            model.states().iter().take_while(|s| model.emission(action, *s) == model.emission(other, *s)).count()
        };
        let same = distinct.iter().copied().find(|other| {
            let count = agreeing(*other);
            meter.charge(10 + 10 * count);
            count == model.states().count()
        });
        distinct.extend(same.is_none().then_some(action));
        sensors.push(same.unwrap_or(action).position());
        meter.spend(0)?;
    }
    Some(sensors)
}

impl<'m> Layout<'m> {
    /// `None` when the meter runs out.
    pub fn new(model: &'m Model, outlines: &[Outline], meter: &mut Meter<'_>) -> Option<Self> {
        let gains = model.pairs().map(|(state, action)| model.gain(state, action));
        let bits = |gain: &Exact| gain.numerator().bit_len() as isize - gain.denominator().bit_len() as isize + 1;
        let unit = gains.chain(model.terminal_gains().iter().flatten()).filter(|gain| !gain.is_zero()).map(bits).max();
        let float = |gain: &Exact| {
            let size = scaled_ratio(&gain.numerator().unsigned_abs(), gain.denominator(), unit.unwrap_or(0));
            if gain.is_negative() { -size } else { size }
        };
        let whole_step = |action: Action| {
            let row = |state: State| {
                let row = model.transition(state, action);
                row.weights().iter().map(|(next, weight)| (next.position() as u32, ratio(weight, row.total())))
            };
            let rewards = model.states().iter().map(|state| float(model.gain(state, action))).collect();
            Step { next: 0, transitions: Matrix::new(model.states().iter().map(row)), rewards }.held(meter)
        };
        let everywhere: Vec<Step> = model.actions().iter().map(whole_step).collect::<Option<_>>()?;
        let mut terminal = model.terminal_gains().iter().map(|gains| gains.iter().map(float).collect()).collect_vec();
        terminal.resize_with(terminal.len().max(1), || vec![0.0; model.states().count()]);
        let levels = outlines.iter().map(|outline| outline.level).sorted().dedup().collect();
        let (discount, unit, simd) = (rounded(model.exact_discount()), unit.unwrap_or(0), pulp::Arch::new());
        let terms = everywhere.iter().flat_map(|step| step.transitions.rows()).map(<[_]>::len).max()?;
        let mut layout =
            Self(Parts { model, discount, unit, levels, everywhere, terminal, domains: Vec::new(), terms, simd });
        let sensors = sensors(model, meter)?;
        for id in 0..outlines.len() {
            let domain = layout.domain(id, outlines, &sensors, meter)?;
            layout.0.domains.push(domain);
        }
        layout.0.terms += layout.domains.iter().map(|domain| domain.states.len()).max()?;
        layout.0.terms += layout.domains.iter().map(|domain| domain.branches.len()).max()?;
        Some(layout)
    }

    fn domain(&self, id: usize, outlines: &[Outline], sensors: &[usize], meter: &mut Meter<'_>) -> Option<Domain> {
        let Outline { level, sensor, states, next } = outlines[id].clone();
        assert!(states.is_sorted_by(|a, b| a < b) && !states.is_empty());
        if let Some(action) = sensor {
            assert!(level == 0 && next.iter().all(|next| (outlines[*next].level, outlines[*next].sensor) == (0, None)));
            let targets = next.iter().map(|next| (*next, &*outlines[*next].states));
            let branches = Branch::each(self.model, Action::new(action), &states, targets, meter)?;
            return Some(Domain { level, sensor, states, branches, steps: Vec::new() });
        }
        let step = |((whole, next), sensor): ((&Step, usize), &usize)| {
            let target = &outlines[next];
            assert_eq!((target.level, target.sensor), (level_after(level), (level == 0).then_some(*sensor)));
            let moved = |(state, chance): &(u32, f64)| (maps::position(&target.states, *state), *chance);
            let rows = states.iter().map(|state| whole.transitions.row(*state as usize).iter().map(moved));
            let rewards = states.iter().map(|state| whole.rewards[*state as usize]).collect();
            Step { next, transitions: Matrix::new(rows), rewards }.held(meter)
        };
        let steps = self.everywhere.iter().zip_eq(next).zip(sensors).map(step).collect::<Option<_>>()?;
        Some(Domain { level, sensor, branches: vec![Branch::identity(id, states.len())], states, steps })
    }

    /// Runs `job`, which must be marked to be inlined always, with the widest vector instructions that the processor
    /// has.
    #[inline(always)]
    pub fn vectorised<R>(&self, job: impl FnOnce() -> R) -> R {
        self.simd.dispatch(job)
    }

    pub fn states(&self) -> usize {
        self.terminal[0].len()
    }

    /// Where a level's states start, in a list that has every state at every level.
    pub fn offset(&self, level: usize) -> usize {
        self.levels.binary_search(&level).expect("the level has a domain") * self.states()
    }

    /// A belief in floats, on a domain that has all its states.
    pub fn spread(&self, domain: usize, belief: &Belief) -> Vec<f64> {
        let states = &self.domains[domain].states;
        let mut weights = vec![0.0; states.len()];
        for (state, weight) in belief.weights() {
            weights[maps::position(states, state.position() as u32) as usize] = ratio(weight, belief.total());
        }
        weights
    }

    /// Sets `seen` to the part of `weights` that goes down a branch.
    #[inline(always)]
    pub fn observe(&self, branch: &Branch, weights: &[f64], seen: &mut Vec<f64>) {
        seen.clear();
        seen.resize(self.domains[branch.domain].states.len(), 0.0);
        branch.push(weights, seen);
    }

    /// Sets `predicted` to where a step takes `weights`.
    #[inline(always)]
    pub fn predict(&self, step: &Step, weights: &[f64], predicted: &mut Vec<f64>) {
        predicted.clear();
        predicted.resize(self.domains[step.next].states.len(), 0.0);
        step.transitions.push(weights, predicted);
    }
}

impl Step {
    fn held(self, meter: &mut Meter<'_>) -> Option<Self> {
        meter.hold(160 + 12 * self.rewards.len() + 16 * self.transitions.entries());
        meter.spend(20 * self.transitions.entries()).map(|()| self)
    }

    /// Sets `values` to R(s, a) + γ Σ T(s′ | s, a) later(s′).
    #[inline(always)]
    pub fn back_up(&self, discount: f64, later: &[f64], values: &mut [f64]) {
        for ((value, reward), row) in values.iter_mut().zip(&self.rewards).zip(self.transitions.rows()) {
            *value = reward + discount * row.iter().fold(0.0, |sum, (at, chance)| sum + chance * later[*at as usize]);
        }
    }
}
