//! The two linear maps between domains: a transition, and an observation.

use itertools::Itertools;

use crate::budget::Meter;
use crate::model::{Action, Index, Model, State};
use crate::number::float::ratio;

pub(super) fn position(states: &[u32], state: u32) -> u32 {
    states.binary_search(&state).expect("a step stays within its next domain") as u32
}

/// Sparse rows of (position, probability).
pub struct Matrix {
    starts: Vec<u32>,
    entries: Vec<(u32, f64)>,
}

impl Matrix {
    pub(super) fn new(rows: impl Iterator<Item = impl Iterator<Item = (u32, f64)>>) -> Self {
        let (mut starts, mut entries) = (vec![0], Vec::new());
        for row in rows {
            entries.extend(row);
            starts.push(entries.len() as u32);
        }
        entries.shrink_to_fit();
        Self { starts, entries }
    }

    pub fn entries(&self) -> usize {
        self.entries.len()
    }

    pub fn row(&self, from: usize) -> &[(u32, f64)] {
        &self.entries[self.starts[from] as usize..self.starts[from + 1] as usize]
    }

    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = &[(u32, f64)]> {
        self.starts.array_windows().map(|[start, end]| &self.entries[*start as usize..*end as usize])
    }

    #[inline(always)]
    pub(super) fn push(&self, weights: &[f64], reached: &mut [f64]) {
        for (weight, row) in weights.iter().zip(self.rows()).filter(|(weight, _)| **weight != 0.0) {
            row.iter().for_each(|(at, chance)| reached[*at as usize] += weight * chance);
        }
    }
}

/// One observation's likelihoods, which take a vector to the domain after it.
pub struct Branch {
    pub observation: usize,
    pub domain: usize,
    runs: Vec<Run>,
}

/// States that stand side by side both before and after the observation.
struct Run {
    from: usize,
    to: usize,
    likelihoods: Vec<f64>,
}

/// An observation, a position, and the likelihood there.
type Entry = (usize, usize, f64);

/// A run goes on over so many zeros, which cost less than a new run would.
const LONGEST_GAP: usize = 16;

impl Branch {
    pub(super) fn identity(domain: usize, length: usize) -> Self {
        Self { observation: 0, domain, runs: vec![Run { from: 0, to: 0, likelihoods: vec![1.0; length] }] }
    }

    /// One for each observation that `action` can give in `states`. `targets` has their domains, with their states.
    pub(super) fn each<'a>(
        model: &Model,
        action: Action,
        states: &[u32],
        targets: impl Iterator<Item = (usize, &'a [u32])>,
        meter: &mut Meter<'_>,
    ) -> Option<Vec<Self>> {
        let entries = states.iter().enumerate().flat_map(|(from, state)| {
            let row = model.emission(action, State::new(*state as usize));
            row.weights().iter().map(move |(seen, weight)| (seen.position(), from, ratio(weight, row.total())))
        });
        let entries = entries.sorted_by_key(|(seen, ..)| *seen).collect_vec();
        let branch = |(column, (domain, target)): (&[Entry], (usize, &[u32]))| {
            let mut runs: Vec<Run> = Vec::new();
            for &(_, from, likelihood) in column {
                let to = position(target, states[from]) as usize;
                let goes_on = |run: &&mut Run| {
                    from - run.from == to - run.to && to - run.to <= run.likelihoods.len() + LONGEST_GAP
                };
                let run = match runs.last_mut().filter(goes_on) {
                    Some(run) => run,
                    None => runs.push_mut(Run { from, to, likelihoods: Vec::new() }),
                };
                run.likelihoods.resize(to - run.to, 0.0);
                run.likelihoods.push(likelihood);
            }
            meter.hold(runs.iter().map(|run| 96 + 8 * run.likelihoods.capacity()).sum());
            meter.spend(40 * column.len()).map(|()| Self { observation: column[0].0, domain, runs })
        };
        entries.chunk_by(|a, b| a.0 == b.0).zip_eq(targets).map(branch).collect()
    }

    #[inline(always)]
    pub(super) fn push(&self, weights: &[f64], seen: &mut [f64]) {
        for Run { from, to, likelihoods } in &self.runs {
            for ((seen, weight), likelihood) in seen[*to..].iter_mut().zip(&weights[*from..]).zip(likelihoods) {
                *seen = weight * likelihood;
            }
        }
    }

    /// The likelihood of the observation at one position before it.
    pub fn likelihood(&self, at: usize) -> f64 {
        let run = self.runs[..self.runs.partition_point(|run| run.from <= at)].last();
        run.and_then(|run| run.likelihoods.get(at - run.from)).copied().unwrap_or(0.0)
    }

    /// Adds `values` after the observation, times its likelihoods, to `sums` before it.
    #[inline(always)]
    pub fn pull(&self, values: &[f64], sums: &mut [f64]) {
        for Run { from, to, likelihoods } in &self.runs {
            for ((sum, value), likelihood) in sums[*from..].iter_mut().zip(&values[*to..]).zip(likelihoods) {
                *sum += value * likelihood;
            }
        }
    }
}
