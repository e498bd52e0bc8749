//! Each claim of the float error argument in docs/kernel.md, against fractions.

use std::sync::Arc;

use itertools::Itertools;
use num_traits::{One, Signed, Zero};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::draw;
use super::random::{models_with, nudged, plain_reward, plain_weight, zero_or_one};
use super::reference::{Dense, dot, fraction};
use crate::budget::{Budget, Meter};
use crate::kernel::{Bound, Kernel, Lemma, Node};
use crate::number::float::TINY;
use crate::{Limits, Rational, Sense};

/// A model whose numbers no float holds, with flat costs in fractions beside the kernel's floats.
struct Subject<'k> {
    dense: &'k Dense,
    kernel: &'k Kernel<'k>,
    meter: Meter<'k>,
    random: ChaCha8Rng,
    /// The greatest relative error seen, over the drift that is allowed.
    worst: f64,
}

fn exact(float: f64) -> Rational {
    Rational::from_float(float).unwrap()
}

/// Runs `check` on seeded models. It must see some rounding error, or it has tested nothing.
fn on_models(horizon: usize, check: impl Fn(&mut Subject<'_>)) {
    let mut worst = 0.0f64;
    for seed in 0..24 {
        let weight = if seed % 4 == 0 { nudged(zero_or_one(), 40) } else { plain_weight() };
        let dense = draw(models_with([2..=4, 2..=2, 2..=3], weight, nudged(plain_reward(), 17)), seed);
        let dense = &Dense { sense: Sense::Reward, terminal: Vec::new(), ..dense };
        let (model, budget) = (dense.model(), Budget::new(&Limits::none()));
        let mut meter = budget.meter();
        let mut kernel = Kernel::new(&model, horizon, false, Default::default(), &mut meter).unwrap();
        (1..=horizon).for_each(|steps| kernel.open((steps, 0), &mut meter));
        let mut subject = Subject { dense, kernel: &kernel, meter, random: ChaCha8Rng::seed_from_u64(seed), worst };
        check(&mut subject);
        worst = subject.worst;
    }
    assert!(worst > 0.0);
}

impl Subject<'_> {
    fn unit(&self) -> Rational {
        fraction(2, 1).pow(self.kernel.costs.unit as i32)
    }

    fn greatest_reward(&self) -> Rational {
        self.dense.best(self.dense.r.concat())
    }

    fn cost(&self, action: usize, state: usize) -> Rational {
        (self.greatest_reward() - &self.dense.r[action][state]) / self.unit()
    }

    /// The least cost at a belief that sums to 1.
    fn least_cost(&self, belief: &[Rational], steps: usize) -> Rational {
        let weight: Rational = (0..steps).map(|step| self.dense.discount.pow(step as i32)).sum();
        (weight * self.greatest_reward() - self.dense.v(belief, steps, 0)) / self.unit()
    }

    fn belief(&mut self, node: &Node<'_>) -> Vec<Rational> {
        let belief = node.belief(&mut self.meter).unwrap();
        self.kernel.model.states().iter().map(|state| belief.probability(state)).collect()
    }

    #[track_caller]
    fn assert_within_drift(&mut self, float: f64, truth: &Rational) {
        let (error, drift) = ((exact(float) - truth).abs(), exact(self.kernel.rounding.margin / 4.0));
        assert!(error <= &drift * truth + exact(TINY * self.kernel.stages.len() as f64), "{float} is really {truth}");
        if float > 1e-9 {
            self.worst = self.worst.max(num_traits::ToPrimitive::to_f64(&(error / truth / drift)).unwrap());
        }
    }

    fn follow_any_path(&mut self, node: &Node<'_>) {
        let belief = self.belief(node);
        for (weight, state) in node.weights.iter().zip(node.states) {
            assert!(node.faint || *weight > TINY);
            self.assert_within_drift(*weight, &belief[*state as usize]);
        }
        if node.stage.key.0 > 0 {
            let backup = node.expand(self.random.random_range(0..2), &mut self.meter);
            let child = backup.child(self.random.random_range(0..backup.branches.len()), &mut self.meter).unwrap();
            self.follow_any_path(&child);
        }
    }

    /// Bounds the least cost by the full tree, which leaves no slack but the kernel's own.
    fn bound_in_full(&mut self, node: &Node<'_>, lemmas: &mut Vec<(usize, Lemma)>) -> Bound {
        let (steps, mut choice) = (node.stage.key.0, node.choice(&mut self.meter));
        for action in 0..if steps > 0 { 2 } else { 0 } {
            let mut backup = node.expand(action, &mut self.meter);
            for outcome in 0..backup.branches.len() {
                let child = backup.child(outcome, &mut self.meter).unwrap();
                backup.absorb(outcome, self.bound_in_full(&child, lemmas));
            }
            choice.offer(backup.bound(), &mut self.meter);
        }
        let (mut bound, belief) = (choice.bound(&mut self.meter), self.belief(node));
        let truth = self.least_cost(&belief, steps);
        assert!(exact(bound.lower) <= truth && exact(bound.lower + 1e-40) >= &truth * exact(1.0 - 1e-11));
        lemmas.push((steps, node.lemma(&mut bound, &mut self.meter).unwrap()));

        // The last lemma is at this very belief, so a mixture that is mostly that is all but tight.
        let known = lemmas.iter().rev().filter(|(at, lemma)| *at == steps && lemma.support == node.support);
        let known = known.map(|(_, lemma)| lemma).take(node.states.len()).collect_vec();
        known.iter().for_each(|lemma| assert!(exact(node.carry(lemma, &mut self.meter).lower) <= truth));
        if known.iter().all(|lemma| !lemma.faint) {
            let mixed =
                node.interpolate(&known.into_iter().zip([0.7, 1e-15, 1e-16, 1e-17]).collect_vec(), &mut self.meter);
            assert!(exact(mixed.lower) <= truth && exact(mixed.lower + 1e-13) >= &truth * exact(1.0 - 1e-11));
        }
        self.worst = self.worst.max(f64::from(exact(bound.lower) < truth));
        bound
    }

    fn at_the_start(&mut self, job: impl FnOnce(&mut Self, &Node<'_>)) {
        let root = self.kernel.root(Arc::new(self.kernel.model.start().clone()), (self.kernel.costs.horizon, 0));
        let node = self.kernel.node(&root, &mut self.meter);
        job(self, &node);
    }
}

#[test]
fn a_belief_stays_within_the_drift_along_any_path() {
    on_models(60, |subject| subject.at_the_start(|subject, node| subject.follow_any_path(node)));
}

#[test]
fn a_table_is_within_the_drift_of_the_fast_informed_bound() {
    on_models(12, |subject| {
        let (Dense { t, z, discount, start, .. }, kernel) = (subject.dense, subject.kernel);
        let mut later = vec![vec![Rational::zero(); start.len()]];
        for stage in &kernel.stages[1..] {
            let entry = |a: usize, s: usize| {
                let joint = |o: usize| (0..start.len()).map(|next| &t[a][s][next] * &z[a][next][o]).collect_vec();
                let least = |o| -subject.dense.best(later.iter().map(|row| -dot(&joint(o), row)));
                subject.cost(a, s) + discount * (0..z[a][0].len()).map(least).sum::<Rational>()
            };
            later = (0..2).map(|a| (0..start.len()).map(|s| entry(a, s)).collect()).collect();
            for (a, s) in (0..2).cartesian_product(0..start.len()) {
                subject.assert_within_drift(stage.table.get(a, s), &later[a][s]);
            }
        }
    });
}

#[test]
fn an_alpha_vector_is_within_the_drift_and_is_zero_only_where_the_cost_is() {
    on_models(12, |subject| {
        let (Dense { t, z, discount, start, .. }, kernel) = (subject.dense, subject.kernel);
        let everywhere = kernel.dynamics().support_id(&Vec::from_iter(0..start.len() as u32), &mut subject.meter);
        let last = kernel.plans.add((0, 0), everywhere, 0, &[], &mut subject.meter);
        let mut later = vec![(last, vec![Rational::zero(); start.len()]); 2];
        for steps in 1..=12 {
            let plan = |a: usize| {
                let (step, outcomes, outcome_of) = kernel.dynamics().outcomes(everywhere, a, true, &mut subject.meter);
                let next = outcomes.iter().map(|_| &later[subject.random.random_range(0..2)]).collect_vec();
                let is_possible = |o: &usize| step.pooled.states.iter().any(|s| !z[a][*s as usize][*o].is_zero());
                let seen = (0..z[a][0].len()).filter(is_possible).zip_eq(outcome_of).collect_vec();
                let arrive =
                    |s: usize| seen.iter().map(|(o, outcome)| &z[a][s][*o] * &next[**outcome as usize].1[s]).sum();
                let arrivals = (0..start.len()).map(arrive).collect_vec();
                let costs =
                    (0..start.len()).map(|s| subject.cost(a, s) + discount * dot(&t[a][s], &arrivals)).collect_vec();
                let successors = next.iter().map(|(plan, _)| *plan).collect_vec();
                let plan = kernel.plans.add((steps, 0), everywhere, a, &successors, &mut subject.meter);
                for (float, truth) in kernel.alpha_vector(plan, &mut subject.meter).iter().zip(&costs) {
                    assert!(truth.is_zero() == (*float == 0.0) && *truth <= Rational::one());
                    subject.assert_within_drift(*float, truth);
                }
                (plan, costs)
            };
            later = (0..2).map(plan).collect();
        }
    });
}

#[test]
fn every_rule_keeps_a_tight_bound_on_the_true_side() {
    on_models(3, |subject| subject.at_the_start(|subject, node| _ = subject.bound_in_full(node, &mut Vec::new())));
}
