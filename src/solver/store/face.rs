//! Faces: the sets of states that beliefs give weight to, and the model compiled for each.
//!
//! A belief is a face and one float for each of its states. Which states and observations are possible is therefore
//! exact, whatever the floats do. Observations whose likelihoods are proportional on a face lead to the same belief,
//! and count as one outcome.

use std::sync::{Arc, OnceLock};

use dashu_int::UBig;
use hashbrown::HashMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::Store;
use crate::model::{Action, Belief, Index, Observation, State};
use crate::number::gcd_ticks;
use crate::solver::budget::Meter;
use crate::solver::float::{raised, ratio};
use crate::solver::lanes::{Lanes, WIDTH, add_scaled};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FaceId(u32);

pub struct Face {
    /// In increasing order.
    pub states: Arc<[u32]>,
    steps: Box<[OnceLock<Box<Step>>]>,
}

/// What one action does from one face.
pub struct Step {
    /// The one outcome when nothing is observed: every state that may be reached.
    pub pooled: Outcome,
    /// The transition matrix, as (position in the face, block of positions reached, probabilities).
    blocks: Box<[(u32, u32, Lanes)]>,
    split: OnceLock<Split>,
}

/// A step's outcomes when its observation is seen.
struct Split {
    pub outcomes: Box<[Outcome]>,
    /// The outcome of each possible observation, in the model's order.
    pub outcome_of: Box<[u32]>,
}

pub struct Outcome {
    pub face: FaceId,
    pub states: Arc<[u32]>,
    /// The first observation that leads here.
    pub observation: Option<Observation>,
    /// For each state, its position among all that are reached, and the likelihood of this outcome there.
    pub likelihoods: Box<[(u32, f64)]>,
    /// The numerators of those likelihoods, each over the total of its state's row. Empty when nothing is observed.
    pub counts: Box<[UBig]>,
}

impl Step {
    /// Sets `reached` to the prediction from `weights`.
    #[inline(always)]
    pub fn predict(&self, weights: &[f64], reached: &mut Vec<Lanes>) {
        reached.clear();
        reached.resize(self.pooled.states.len().div_ceil(WIDTH), [0.0; WIDTH]);
        for (from, block, chances) in &self.blocks {
            add_scaled(&mut reached[*block as usize], weights[*from as usize], chances);
        }
    }

    /// For each of `length` states of the face, the mean of `values` over the states reached from it.
    pub fn expect(&self, length: usize, values: &[Lanes]) -> Vec<f64> {
        let mut means = vec![0.0; length];
        for (from, block, chances) in &self.blocks {
            means[*from as usize] += crate::solver::float::dot(chances, &values[*block as usize]);
        }
        means
    }

    pub fn size(&self) -> usize {
        self.blocks.len()
    }

    /// The position of `state` among those reached.
    pub fn position(&self, state: usize) -> usize {
        self.pooled.states.partition_point(|reached| (*reached as usize) < state)
    }
}

impl Store<'_> {
    pub fn face(&self, face: FaceId) -> &Face {
        &self.faces[face.0 as usize]
    }

    pub fn face_of(&self, states: &[u32], meter: &mut Meter<'_>) -> FaceId {
        let mut ids = self.face_ids.lock();
        if let Some(id) = ids.get(states) {
            return *id;
        }
        let steps: Box<[_]> = (0..self.actions()).map(|_| OnceLock::new()).collect();
        meter.hold(120 + size_of_val(states) + size_of_val(&*steps));
        let states: Arc<[u32]> = states.into();
        let id = FaceId(self.faces.push(Face { states: states.clone(), steps }) as u32);
        ids.insert(states, id);
        id
    }

    #[inline]
    pub fn step(&self, face: FaceId, action: usize, meter: &mut Meter<'_>) -> &Step {
        let face = self.face(face);
        face.steps[action].get_or_init(|| Box::new(self.compile_step(&face.states, action, meter)))
    }

    #[inline]
    fn split<'s>(&self, step: &'s Step, action: usize, meter: &mut Meter<'_>) -> &'s Split {
        step.split.get_or_init(|| self.compile_split(&step.pooled.states, Action::new(action), meter))
    }

    /// The outcome of each possible observation, for an action whose outcomes have been compiled.
    pub fn outcome_of(&self, face: FaceId, action: usize) -> &[u32] {
        let split = self.face(face).steps[action].get().and_then(|step| step.split.get());
        &split.expect("the action has been expanded").outcome_of
    }

    /// The outcomes of a step, seen or not.
    #[inline]
    pub fn outcomes<'s>(&self, step: &'s Step, action: usize, seen: bool, meter: &mut Meter<'_>) -> &'s [Outcome] {
        if seen { &self.split(step, action, meter).outcomes } else { std::slice::from_ref(&step.pooled) }
    }

    /// The outcome that keeps the weights at `positions` of `states` as they are, and drops the rest.
    pub fn certain_outcome(
        &self,
        states: &[u32],
        positions: impl Iterator<Item = u32>,
        meter: &mut Meter<'_>,
    ) -> Outcome {
        let likelihoods: Box<[_]> = positions.map(|position| (position, 1.0)).collect();
        meter.hold(size_of_val(&*likelihoods) + size_of::<Outcome>());
        let face = self.face_of(&likelihoods.iter().map(|(at, _)| states[*at as usize]).collect_vec(), meter);
        Outcome { face, states: self.face(face).states.clone(), observation: None, likelihoods, counts: Box::default() }
    }

    fn compile_step(&self, states: &[u32], action: usize, meter: &mut Meter<'_>) -> Step {
        let rows = || states.iter().map(|state| self.floats.transition(*state as usize, action));
        let mut reached: Vec<u32> = rows().flatten().map(|(state, _)| *state).collect();
        meter.charge(10 * reached.len());
        reached.sort_unstable();
        reached.dedup();
        let mut blocks: Vec<(u32, u32, Lanes)> = Vec::new();
        for (from, row) in (0..).zip(rows()) {
            for (state, chance) in row {
                let position = reached.partition_point(|other| other < state);
                let block = (position / WIDTH) as u32;
                if blocks.last().is_none_or(|last| (last.0, last.1) != (from, block)) {
                    blocks.push((from, block, [0.0; WIDTH]));
                }
                blocks.last_mut().expect("one was just added").2[position % WIDTH] = *chance;
            }
        }
        meter.hold(size_of::<Step>() + size_of_val(blocks.as_slice()));
        let pooled = self.certain_outcome(&reached, 0..reached.len() as u32, meter);
        Step { pooled, blocks: blocks.into(), split: OnceLock::new() }
    }

    fn compile_split(&self, reached: &[u32], action: Action, meter: &mut Meter<'_>) -> Split {
        let row = |position: u32| self.model.emission(action, State::new(reached[position as usize] as usize));
        let entries =
            (0..reached.len() as u32).flat_map(|at| row(at).weights().iter().map(move |(o, count)| (*o, at, count)));
        let entries = entries.sorted_by_key(|(observation, ..)| *observation).collect_vec();
        let mut merged: Vec<(&[Entry<'_>], Vec<UBig>)> = Vec::new();
        let mut alike: HashMap<_, u32, FxBuildHasher> = HashMap::default();
        let mut outcome_of = Vec::new();
        for column in entries.chunk_by(|a, b| a.0 == b.0) {
            // Proportional columns are equal in lowest terms.
            let shape = Belief::from_weights(
                column.iter().map(|(_, at, count)| (State::new(*at as usize), (*count).clone())).collect(),
            );
            meter.charge(column.iter().map(|(.., count)| gcd_ticks(count)).sum());
            let index = *alike.entry(shape).or_insert_with(|| {
                merged.push((column, vec![UBig::ZERO; column.len()]));
                merged.len() as u32 - 1
            });
            merged[index as usize].1.iter_mut().zip(column).for_each(|(sum, (.., count))| *sum += *count);
            outcome_of.push(index);
        }
        meter.hold(40 * entries.len() + 128 * merged.len() + 64);
        let outcome = |(column, counts): (&[Entry<'_>], Vec<UBig>)| {
            let face = self.face_of(&column.iter().map(|(_, at, _)| reached[*at as usize]).collect_vec(), meter);
            let likelihood = |((_, at, _), count): (&Entry<'_>, &UBig)| (*at, raised(ratio(count, row(*at).total())));
            let likelihoods = column.iter().zip(&counts).map(likelihood).collect();
            let states = self.face(face).states.clone();
            Outcome { face, states, observation: Some(column[0].0), likelihoods, counts: counts.into() }
        };
        Split { outcomes: merged.into_iter().map(outcome).collect(), outcome_of: outcome_of.into() }
    }
}

/// An observation, a position among the states reached, and the observation's weight in that state's row.
type Entry<'m> = (Observation, u32, &'m UBig);
