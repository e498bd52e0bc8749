//! Least-squares value iteration on belief features, with sampled observations.
//!
//! Q_h(·, a) is a linear function of the features b(s) and b(s)², fitted by ridge regression to r + γ V_{h−1} on a pool
//! of beliefs from random episodes. The expectation over observations is a sample mean. Q^∞ is fitted in the same way
//! with predicted beliefs in place of posteriors. The cost is cubic in the states and linear in the horizon. The
//! features cannot follow the kinks of V, and beliefs that random episodes miss are extrapolated.

use hashbrown::HashSet;
use nalgebra::{Cholesky, DMatrix, DVector, Dyn};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::AgentSettings;
use super::floats::{Gains, Sparse, choose, dot, estimates, greatest, sparse, work_for};
use crate::audit::{Answer, Policy, Question};
use crate::error::{Error, Result};
use crate::kernel::Range;
use crate::model::{Action, Belief, Index, Model, Observation};
use crate::number::{Exact, to_float};
use crate::solver::Blind;

const MAX_STATES: usize = 1000;
const MAX_SAMPLES: usize = 1_000_000;
/// The most stored weights, and the most entries in the sampled beliefs.
const MAX_NUMBERS: usize = 20_000_000;
const POOL: usize = 1000;
const EPISODES: usize = 2000;
const LONGEST_EPISODE: usize = 50;
const RIDGE: f64 = 1e-6;

pub(super) struct Lsvi {
    random: ChaCha8Rng,
    samples: usize,
    gains: Gains,
    pool: Option<Pool>,
    /// For 1, 2, … steps left: the fits of Q and of Q^∞.
    stages: Vec<[Fit; 2]>,
}

/// The training beliefs, and the factored normal equations that every fit shares.
struct Pool {
    examples: Vec<Example>,
    equations: Cholesky<f64, Dyn>,
}

struct Example {
    belief: Sparse,
    /// Indexed `[action][0 with observations, 1 blind]`: the next beliefs, each with its share of the samples.
    next: Vec<[Vec<(f64, Sparse)>; 2]>,
}

struct Fit {
    /// Indexed `[action][feature]`.
    weights: Vec<DVector<f64>>,
    /// What any policy can gain. Estimates are held to it, so that extrapolation cannot feed on itself.
    range: (f64, f64),
}

impl Fit {
    fn q(&self, belief: &[(usize, f64)]) -> impl Iterator<Item = f64> {
        let estimate = |weights: &DVector<f64>| features(belief).map(|(at, value)| value * weights[at]).sum::<f64>();
        self.weights.iter().map(move |weights| estimate(weights).clamp(self.range.0, self.range.1))
    }
}

fn features(belief: &[(usize, f64)]) -> impl Iterator<Item = (usize, f64)> + Clone {
    belief.iter().flat_map(|&(state, chance)| [(2 * state, chance), (2 * state + 1, chance * chance)])
}

impl Lsvi {
    pub fn new(model: &Model, settings: &AgentSettings) -> Result<Self> {
        if model.states().count() > MAX_STATES {
            return Err(Error::new(format!("least-squares value iteration takes at most {MAX_STATES} states")));
        }
        if !(1..=MAX_SAMPLES).contains(&settings.samples) {
            return Err(Error::new(format!("the number of samples must be between 1 and {MAX_SAMPLES}")));
        }
        let random = ChaCha8Rng::seed_from_u64(settings.seed);
        Ok(Self { random, samples: settings.samples, gains: Gains::of(model), pool: None, stages: Vec::new() })
    }

    /// How many of `samples` draws fall on each outcome.
    fn draw(&mut self, outcomes: &[(Observation, Exact, Belief)], samples: usize) -> Vec<usize> {
        let chances: Vec<f64> = outcomes.iter().map(|(_, chance, _)| to_float(chance)).collect();
        let mut counts = vec![0; outcomes.len()];
        for _ in 0..samples {
            let mut rest: f64 = self.random.random();
            let hit = chances.iter().position(|chance| {
                rest -= chance;
                rest < 0.0
            });
            counts[hit.unwrap_or(outcomes.len() - 1)] += 1;
        }
        counts
    }

    fn example(&mut self, question: &Question, belief: &Belief) -> Result<Example> {
        let model = question.model;
        let next = |action| {
            let predicted = model.predict(belief, action);
            let outcomes = model.split(&predicted, action);
            question.spend(outcomes.iter().map(|(.., next)| work_for(next) + self.samples / 32).sum())?;
            let drawn = self.draw(&outcomes, self.samples).into_iter().zip(&outcomes).filter(|(count, _)| *count > 0);
            let observed = drawn.map(|(count, (_, _, next))| (count as f64 / self.samples as f64, sparse(next)));
            Ok([observed.collect(), vec![(1.0, sparse(&predicted))]])
        };
        Ok(Example { belief: sparse(belief), next: model.actions().iter().map(next).collect::<Result<_>>()? })
    }

    /// Random episodes. Each goes blind from a random step on, to cover the beliefs that Q^∞ needs.
    fn gather(&mut self, question: &Question) -> Result<Pool> {
        let (model, length) = (question.model, question.steps_left.min(LONGEST_EPISODE));
        let starts = model.start_cases(model.start());
        let (mut seen, mut examples, mut entries) = (HashSet::new(), Vec::new(), 0);
        'episodes: for episode in 0..EPISODES {
            let other_start = &starts[episode / 2 % starts.len()].belief;
            let mut belief = if episode % 2 == 0 || starts.len() == 1 { question.belief } else { other_start }.clone();
            let sighted = self.random.random_range(0..2 * length);
            for step in 0..length {
                question.spend(work_for(&belief))?;
                if seen.insert(belief.clone()) {
                    let example = self.example(question, &belief)?;
                    entries += example.next.iter().flatten().flatten().map(|(_, next)| next.len()).sum::<usize>();
                    examples.push(example);
                }
                if examples.len() == POOL || entries > MAX_NUMBERS {
                    break 'episodes;
                }
                let action = Action::new(self.random.random_range(0..model.actions().count()));
                belief = model.predict(&belief, action);
                if step < sighted {
                    let mut outcomes = model.split(&belief, action);
                    question.spend(outcomes.iter().map(|(.., next)| work_for(next)).sum())?;
                    let drawn = self.draw(&outcomes, 1).iter().position(|count| *count > 0).unwrap_or_default();
                    belief = outcomes.swap_remove(drawn).2;
                }
            }
        }
        let size = 2 * model.states().count();
        let mut gram = DMatrix::identity(size, size) * RIDGE;
        for example in &examples {
            for (column, x) in features(&example.belief) {
                features(&example.belief).for_each(|(row, y)| gram[(row, column)] += x * y);
            }
        }
        let equations = gram.cholesky().ok_or_else(|| Error::new("the regression is singular"))?;
        Ok(Pool { examples, equations })
    }

    /// Fits the next stage of Q (`kind` 0) or of Q^∞ (`kind` 1).
    fn fit(&self, question: &Question, pool: &Pool, kind: usize) -> Result<Fit> {
        let model = question.model;
        let v = |belief: &[(usize, f64)]| match self.stages.last() {
            Some(fits) => greatest(fits[kind].q(belief)),
            None => self.gains.terminal(belief),
        };
        let regress = |action: usize| {
            let next = pool.examples.iter().flat_map(|example| &example.next[action][kind]);
            let products = next.map(|(_, next)| next.len()).sum::<usize>() * model.actions().count();
            question.spend((products + model.states().count().pow(2)) / 8)?;
            let mut moments = DVector::zeros(2 * model.states().count());
            for Example { belief, next } in &pool.examples {
                let future: f64 = next[action][kind].iter().map(|(share, next)| share * v(next)).sum();
                let target = dot(belief, &self.gains.immediate[action]) + self.gains.discount * future;
                features(belief).for_each(|(at, value)| moments[at] += value * target);
            }
            Ok(pool.equations.solve(&moments))
        };
        question.spend((self.stages.len() + model.states().count() * model.actions().count()) / 4)?;
        let range = Range::of(model).of_any_policy(model, self.stages.len() + 1).approximate();
        Ok(Fit { weights: (0..model.actions().count()).map(regress).collect::<Result<_>>()?, range })
    }
}

impl Policy for Lsvi {
    fn answer(&mut self, question: &Question) -> Result<Answer> {
        let (Question { model, belief, .. }, steps_left) = (*question, self.gains.stages(question)?);
        if 4 * model.states().count() * model.actions().count() * steps_left > MAX_NUMBERS {
            return Err(Error::new(format!("least-squares value iteration stores at most {MAX_NUMBERS} weights")));
        }
        if self.pool.is_none() {
            self.pool = Some(self.gather(question)?);
        }
        while let Some(pool) = self.pool.as_ref().filter(|_| self.stages.len() < steps_left) {
            self.stages.push([self.fit(question, pool, 0)?, self.fit(question, pool, 1)?]);
        }
        let belief = sparse(belief);
        let [q, blind] = self.stages[steps_left - 1].each_ref().map(|fit| fit.q(&belief).collect::<Vec<_>>());
        let epistemic: Vec<f64> = q.iter().zip(&blind).map(|(q, blind)| q - blind).collect();
        choose(&q)?
            .with_q(Blind::NEVER, estimates(model, q))?
            .with_q(Blind::Forever, estimates(model, blind))?
            .with_eqpo(Blind::Forever, model.actions().iter().zip(epistemic))
    }
}
