//! The model's probabilities as floats, compiled for each support: each set of states that a belief gives weight to.
//!
//! A belief is a support and a float for each of its states, so what is possible never depends on a float.

use std::sync::{Arc, OnceLock};

use dashu_int::UBig;
use hashbrown::HashMap;
use itertools::Itertools;
use parking_lot::Mutex;

use crate::budget::Meter;
use crate::model::{Action, Distribution, Index, Model, Observation, State};
use crate::number::float::{TINY, dot, ratio, rounded};
use crate::number::gcd_ticks;
use crate::number::lanes::{Lanes, WIDTH, add_scaled};

type Row = Box<[(u32, f64)]>;

pub struct Dynamics<'m> {
    pub model: &'m Model,
    pub discount: f64,
    /// Whether a probability had to be raised to `TINY`.
    pub faint: bool,
    /// For each action and within it each state.
    pub transitions: Vec<Row>,
    pub emissions: Vec<Row>,
    supports: boxcar::Vec<Support>,
    support_ids: Mutex<HashMap<Vec<u32>, u32>>,
}

struct Support {
    /// In increasing order.
    states: Arc<[u32]>,
    steps: Box<[OnceLock<Box<Step>>]>,
}

/// What one action does from one support.
pub struct Step {
    /// The one outcome when nothing is observed: every state that may be reached.
    pub pooled: Outcome,
    /// The transition matrix, as (position in the support, block of positions reached, probabilities).
    pub blocks: Vec<(u32, u32, Lanes)>,
    /// The outcomes when the observation is seen, and which of them each possible observation leads to.
    seen: OnceLock<(Vec<Outcome>, Vec<u32>)>,
}

impl Step {
    /// Adds the prediction from `weights` to `reached`.
    #[inline(always)]
    pub fn predict(&self, weights: &[f64], reached: &mut [Lanes]) {
        for (from, block, chances) in &self.blocks {
            add_scaled(&mut reached[*block as usize], weights[*from as usize], chances);
        }
    }

    /// Adds to each of `means` the mean of `values` over the states reached from its state.
    pub fn expect(&self, values: &[Lanes], means: &mut [f64]) {
        for (from, block, chances) in &self.blocks {
            means[*from as usize] += dot(chances, &values[*block as usize]);
        }
    }
}

pub struct Outcome {
    pub support: u32,
    pub states: Arc<[u32]>,
    /// The first observation that leads here.
    pub observation: Option<Observation>,
    /// For each state, its position among all that are reached, and the likelihood of this outcome there.
    pub likelihoods: Box<[(u32, f64)]>,
    /// The numerators of those likelihoods, each over the total of its state's row.
    pub weights: Vec<(u32, UBig)>,
}

impl Outcome {
    /// Sets `weights` to those `reached` times the likelihoods, and gives their sum.
    #[inline(always)]
    pub fn observe(&self, reached: &[f64], weights: &mut [f64]) -> f64 {
        let ((pairs, last), (likelihoods, odd)) = (weights.as_chunks_mut::<2>(), self.likelihoods.as_chunks::<2>());
        let (weight, mut sums) = (|(at, likelihood): (u32, f64)| reached[at as usize] * likelihood, [0.0; 2]);
        for (pair, likelihoods) in pairs.iter_mut().zip(likelihoods) {
            *pair = likelihoods.map(weight);
            sums = [sums[0] + pair[0], sums[1] + pair[1]];
        }
        last.iter_mut().zip(odd).for_each(|(last, odd)| *last = weight(*odd));
        sums[0] + sums[1] + last.first().unwrap_or(&0.0)
    }
}

impl<'m> Dynamics<'m> {
    pub fn new(model: &'m Model, meter: &mut Meter<'_>) -> Self {
        fn floats<I: Index>(row: &Distribution<I>) -> Row {
            row.weights().iter().map(|(item, weight)| (item.position() as u32, ratio(weight, row.total()))).collect()
        }
        let transitions = model.pairs().map(|(state, action)| floats(model.transition(state, action))).collect_vec();
        let emissions = model.pairs().map(|(state, action)| floats(model.emission(action, state))).collect_vec();
        meter.hold(transitions.iter().chain(&emissions).map(|row| 16 + size_of_val(&**row)).sum());
        let faint = transitions.iter().chain(&emissions).flatten().any(|(_, chance)| *chance <= TINY);
        let (discount, (supports, support_ids)) = (rounded(model.exact_discount()), Default::default());
        Self { model, discount, faint, transitions, emissions, supports, support_ids }
    }

    #[inline]
    pub fn states(&self, support: u32) -> &Arc<[u32]> {
        &self.supports[support as usize].states
    }

    pub fn support_id(&self, states: &[u32], meter: &mut Meter<'_>) -> u32 {
        *self.support_ids.lock().entry_ref(states).or_insert_with(|| {
            assert!(states.is_sorted_by(|a, b| a < b));
            assert!(states.last().is_some_and(|last| (*last as usize) < self.model.states().count()));
            meter.hold(120 + 2 * size_of_val(states) + 16 * self.model.actions().count());
            let steps = (0..self.model.actions().count()).map(|_| OnceLock::new()).collect();
            self.supports.push(Support { states: states.into(), steps }) as u32
        })
    }

    #[inline]
    pub fn step(&self, support: u32, action: usize, meter: &mut Meter<'_>) -> &Step {
        self.supports[support as usize].steps[action].get_or_init(|| {
            let all = &self.transitions[action * self.model.states().count()..];
            let rows = self.states(support).iter().map(|state| &all[*state as usize]);
            let reached = rows.clone().flatten().map(|(state, _)| *state).sorted_unstable().dedup().collect_vec();
            let mut blocks: Vec<(u32, u32, Lanes)> = Vec::new();
            for (from, (state, chance)) in (0..).zip(rows).flat_map(|(from, row)| row.iter().map(move |x| (from, x))) {
                let at = reached.partition_point(|other| other < state);
                if blocks.last().is_none_or(|last| (last.0, last.1 as usize) != (from, at / WIDTH)) {
                    blocks.push((from, (at / WIDTH) as u32, [0.0; WIDTH]));
                }
                blocks.last_mut().expect("one was just added").2[at % WIDTH] = *chance;
            }
            blocks.shrink_to_fit();
            meter.hold(size_of::<Step>() + size_of_val(blocks.as_slice()) + 16 * reached.len());
            let pooled = self.outcome(&reached, (0..reached.len() as u32).map(|at| (at, 1.0)).collect(), meter);
            Box::new(Step { pooled, blocks, seen: OnceLock::new() })
        })
    }

    /// A step, its outcomes if they are `seen` or not, and the outcome of each possible observation.
    #[inline]
    pub fn outcomes(&self, support: u32, action: usize, seen: bool, meter: &mut Meter<'_>) -> Outcomes<'_> {
        let step = self.step(support, action, meter);
        if !seen {
            return (step, std::slice::from_ref(&step.pooled), &[0]);
        }
        let (outcomes, outcome_of) = step.seen.get_or_init(|| {
            let (reached, action) = (&*step.pooled.states, Action::new(action));
            let total = |at: u32| self.model.emission(action, State::new(reached[at as usize] as usize)).total();
            let (groups, outcome_of) = self.model.alike_observations(reached, action);
            let outcome = |(first, weights): (Observation, Vec<(u32, UBig)>)| {
                meter.hold(size_of::<Outcome>() + 48 * weights.len());
                meter.charge(weights.iter().map(|(_, weight)| gcd_ticks(weight)).sum());
                let likelihoods = weights.iter().map(|(at, weight)| (*at, ratio(weight, total(*at)))).collect();
                Outcome { observation: Some(first), weights, ..self.outcome(reached, likelihoods, meter) }
            };
            (groups.into_iter().map(outcome).collect(), outcome_of)
        });
        (step, outcomes, outcome_of)
    }

    fn outcome(&self, reached: &[u32], likelihoods: Box<[(u32, f64)]>, meter: &mut Meter<'_>) -> Outcome {
        let support = self.support_id(&likelihoods.iter().map(|(at, _)| reached[*at as usize]).collect_vec(), meter);
        let states = self.states(support).clone();
        Outcome { support, states, observation: None, likelihoods, weights: Vec::new() }
    }
}

type Outcomes<'k> = (&'k Step, &'k [Outcome], &'k [u32]);
