//! The kernel's point rules, called with garbage. Each call refuses, or gives a true bound.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use itertools::{Itertools, iproduct};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::draw;
use super::random::{certain, models, models_with, nudged, plain_reward, plain_weight, seen, tiny, zero_or_one};
use super::reference::{Dense, fraction};
use crate::budget::{Budget, Meter};
use crate::kernel::Answer;
use crate::kernel::points::{
    Leg, LowerBound, Mixture, Mixtures, Point, PointSet, Role, UpperBound, Values, Vertex, optimal_on_cycle,
};
use crate::layout::{FOREVER, Layout, Outline, sensors};
use crate::number::Value;
use crate::policy::Decision;
use crate::{Blind, Limits, Model, Rational, Sense};

/// The level of each of the first domains. One for each action's sensor follows.
const LEVELS: [usize; 3] = [0, 1, FOREVER];
const WILD: [f64; 9] = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, -1e29, 1e-320, -1.0, 0.0, 3.0];

/// `None` if the call is refused.
fn attempt<T>(call: impl FnOnce() -> Option<T>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(call)).ok().flatten()
}

fn exact(float: f64) -> Rational {
    Rational::from_float(float).unwrap()
}

/// Every domain has all the states.
fn lay_out<'m>(dense: &Dense, model: &'m Model, meter: &mut Meter<'_>) -> Arc<Layout<'m>> {
    let outline =
        |level, sensor, next| Outline { level, sensor, states: (0..dense.start.len() as u32).collect(), next };
    let (actions, sensors) = (dense.r.len(), sensors(model, meter).unwrap());
    let mut outlines = vec![
        outline(0, None, sensors.iter().map(|sensor| LEVELS.len() + sensor).collect()),
        outline(1, None, vec![0; actions]),
        outline(FOREVER, None, vec![2; actions]),
    ];
    for (action, rows) in dense.z.iter().enumerate() {
        let possible = (0..rows[0].len()).filter(|seen| rows.iter().any(|row| row[*seen] > fraction(0, 1)));
        outlines.push(outline(0, Some(action), vec![0; possible.count()]));
    }
    Arc::new(Layout::new(model, &outlines, meter).unwrap())
}

#[derive(Default)]
struct Drawer(HashMap<(usize, usize, usize), Mixture>);

impl Mixtures for Drawer {
    fn get(&self, point: usize, branch: usize, action: usize) -> Option<&Mixture> {
        self.0.get(&(point, branch, action))
    }
}

/// A caller whose arguments are mostly plausible, so that bounds come close to the truth, and now and then wild.
struct Caller<'a> {
    dense: &'a Dense,
    /// The first points are the start, at each level.
    set: PointSet<'a>,
    /// The same points, in another set.
    foreign: PointSet<'a>,
    random: ChaCha8Rng,
    /// Encloses Q by (steps after the action, domain), and W by (steps, point).
    q: HashMap<(usize, usize), Vec<[Rational; 2]>>,
    w: HashMap<(usize, usize), Rational>,
}

impl<'a> Caller<'a> {
    fn new(dense: &'a Dense, layout: &Arc<Layout<'a>>, seed: u64) -> Self {
        let [set, foreign] = [(); 2].map(|()| {
            let mut set = PointSet::new(layout.clone());
            (0..LEVELS.len()).for_each(|domain| set.add(set.exact(domain, layout.model.start().clone().into())));
            // Each corner comes twice.
            for (_, domain, state) in iproduct!(0..2, 0..LEVELS.len(), 0..layout.states()) {
                set.add(set.corner(domain, state));
            }
            // What follows the start, so that some mixtures fill all their room.
            let (mut predicted, mut seen) = Default::default();
            for step in layout.domains.iter().flat_map(|domain| &domain.steps) {
                layout.predict(step, &set.points[0].weights, &mut predicted);
                set.add(set.plain(step.next, &predicted));
                for branch in layout.domains[step.next].branches.iter().filter(|branch| branch.domain != step.next) {
                    layout.observe(branch, &predicted, &mut seen);
                    attempt(|| Some(set.plain(branch.domain, &seen))).into_iter().for_each(|point| set.add(point));
                }
            }
            set
        });
        Self { dense, set, foreign, random: ChaCha8Rng::seed_from_u64(seed), q: HashMap::new(), w: HashMap::new() }
    }

    fn number(&mut self, usual: f64, chance: f64) -> f64 {
        if self.random.random_bool(chance) { *WILD.choose(&mut self.random).unwrap() } else { usual }
    }

    fn index(&mut self, usual: usize, chance: f64) -> usize {
        if self.random.random_bool(chance) { self.random.random_range(0..2 * usual + 3) } else { usual }
    }

    fn add_point(&mut self) {
        let domain = self.random.random_range(0..self.set.layout.domains.len());
        let length = self.index(self.dense.start.len(), 0.1);
        let weights = (0..length).map(|at| self.number(0.1 + 0.07 * ((at + domain) % 4) as f64, 0.2)).collect_vec();
        for set in [&mut self.set, &mut self.foreign] {
            attempt(|| Some(set.plain(domain, &weights))).into_iter().for_each(|point| set.add(point));
        }
        assert!(attempt(|| Some(self.foreign.corner(0, 0)).map(|point| self.set.add(point))).is_none());
    }

    fn leg(&mut self, outcome: Option<usize>, domain: usize) -> Leg {
        let is_fit = |point: &Point| point.domain == domain && matches!(point.role, Role::Plain);
        let fit = self.set.points.iter().positions(is_fit).collect_vec();
        let parts = (0..self.random.random_range(0..=2).min(fit.len())).map(|_| {
            let (point, share) = (*fit.choose(&mut self.random).unwrap(), self.random.random_range(0.0..2.0));
            (self.index(point, 0.05) as u32, self.number(share, 0.05))
        });
        (outcome, parts.collect())
    }

    fn mixtures(&mut self) -> Drawer {
        let (layout, mut drawer) = (self.set.layout.clone(), Drawer::default());
        for (at, action) in iproduct!(0..self.set.points.len(), 0..self.dense.r.len()) {
            for (branch, from) in layout.domains[self.set.points[at].domain].branches.iter().enumerate() {
                let next = layout.domains[from.domain].steps[action].next;
                let mut legs = vec![self.leg(None, next)];
                if self.random.random_bool(0.5) {
                    legs.truncate(self.index(0, 0.1));
                    for (outcome, onward) in layout.domains[next].branches.iter().enumerate() {
                        let outcome = self.index(outcome, 0.05);
                        legs.push(self.leg(Some(outcome), onward.domain));
                    }
                }
                let set = if self.random.random_bool(0.001) { &self.foreign } else { &self.set };
                let mixture = attempt(|| Some(set.fit(&set.points[at], branch, action, &legs)));
                let place = (self.index(at, 0.001), self.index(branch, 0.001), self.index(action, 0.001));
                drawer.0.extend(mixture.map(|mixture| (place, mixture)));
            }
        }
        drawer
    }

    /// Spoils a guess: all of it a little, some of it a lot, or its length.
    fn spoil(&mut self, guess: &mut Vec<f64>) {
        let size = *[0.0, 0.0, 1e-15, 1e-12, 1e-3, 1.0, 1e9].choose(&mut self.random).unwrap();
        for value in guess.iter_mut() {
            let noise = size * self.random.random_range(-1.0..1.0);
            *value = self.number(*value + noise, 0.004);
        }
        let length = self.index(guess.len(), 0.01);
        guess.resize(length, 0.0);
    }

    fn decision(&mut self, domain: usize, action: usize) -> Decision {
        let layout = self.set.layout.clone();
        let branches = &layout.domains[layout.domains[domain].steps[action].next].branches;
        let mut next = branches.iter().map(|branch| 2 * branch.domain + self.random.random_range(0..2)).collect_vec();
        next.resize(self.index(next.len(), 0.01), 0);
        let next = next.into_iter().map(|node| self.index(node, 0.01) as u32).collect();
        Decision { domain: self.index(domain, 0.01), action: self.index(action, 0.01), next }
    }

    /// Two nodes at each level.
    fn controller(&mut self) -> Vec<Decision> {
        iproduct!(0..LEVELS.len(), 0..2).map(|(domain, action)| self.decision(domain, action)).collect()
    }

    fn confirm(&mut self, answer: &Answer, steps: usize, (domain, action): (usize, usize)) {
        let (dense, horizon, blind) = (self.dense, steps.saturating_add(1), Blind::Steps(LEVELS[domain]));
        let gain = answer.gain(self.set.layout.model.start(), (horizon, LEVELS[domain].min(horizon)), action);
        let [least, most] = &self.q.entry((steps, domain)).or_insert_with(|| match steps {
            FOREVER => dense.q_for_ever(4, blind),
            _ => dense.q_at_start(horizon, blind).into_iter().map(|q| [q.clone(), q]).collect(),
        })[action];
        assert!(gain.lower() <= *most && *least <= gain.upper(), "{gain} is really from {least} to {most}");
    }

    /// Each plain point's bound, and each corner's, holds in exact fractions.
    fn confirm_points(&mut self, bound: &UpperBound) {
        let (dense, layout, shift) = (self.dense, &self.set.layout, Value::point(bound.shift.clone()).lower());
        for (at, point) in self.set.points.iter().enumerate() {
            let (domain, weights) = (&layout.domains[point.domain], point.weights.iter().map(|weight| exact(*weight)));
            let value = match point.role {
                Role::Plain => bound.values.points[at],
                Role::Corner(state) => bound.values.corners[layout.offset(domain.level) + state],
                Role::Exact(_) => continue,
            };
            let truth = self.w.entry((bound.steps, at)).or_insert_with(|| {
                let v = |weights: Vec<Rational>| dense.v(&weights, bound.steps, domain.level);
                let Some(rows) = domain.sensor.map(|action| &dense.z[action]) else {
                    return v(weights.clone().collect());
                };
                (0..rows[0].len())
                    .map(|seen| v(weights.clone().zip(rows).map(|(p, row)| p * &row[seen]).collect()))
                    .sum()
            });
            let most = (exact(value) + &shift * weights.sum::<Rational>()) * fraction(2, 1).pow(layout.unit as i32);
            assert!(*truth <= most, "point {at} is worth {truth}, which is above {most}");
        }
    }

    /// The steps for a leap.
    fn far(&mut self) -> usize {
        *[0, 1, 2, FOREVER, FOREVER].choose(&mut self.random).unwrap()
    }

    /// Gives the number of answers that were not refused.
    fn upper(&mut self, meter: &mut Meter<'_>) -> usize {
        let (mut mixtures, mut answers) = (self.mixtures(), 0);
        let Some(mut bound) = attempt(|| Some(UpperBound::at_the_end(&self.set, &mixtures))) else { return 0 };
        for _ in 0..4 {
            let (mut guess, steps) = (bound.values.clone(), self.far());
            let set = if self.random.random_bool(0.03) { &self.foreign } else { &self.set };
            let next = if bound.steps < 2 && self.random.random_bool(0.7) {
                attempt(|| bound.step(set, &mixtures, meter))
            } else {
                [&mut guess.corners, &mut guess.points].into_iter().for_each(|guess| self.spoil(guess));
                attempt(|| UpperBound::leap(&self.set, guess, steps, &mixtures, meter))
            };
            let Some(next) = next else { continue };
            bound = next;
            if bound.steps != FOREVER {
                self.confirm_points(&bound);
            }
            if self.random.random_bool(0.3) {
                mixtures = self.mixtures();
            }
            for (domain, action) in iproduct!(0..LEVELS.len(), 0..self.dense.r.len()) {
                let mixture = mixtures.get(self.index(domain, 0.1), 0, self.index(action, 0.1));
                let root = &if self.random.random_bool(0.03) { &self.foreign } else { &self.set }.points[domain];
                if let Some(answer) = attempt(|| Some(bound.answer(&self.set, root, action, mixture))) {
                    self.confirm(&answer, bound.steps, (domain, action));
                    answers += 1;
                }
            }
        }
        answers
    }

    fn lower(&mut self, meter: &mut Meter<'_>) -> usize {
        let (nodes, mut answers) = (self.controller(), 0);
        let ends = nodes.iter().map(|_| self.index(0, 0.05)).collect_vec();
        let Some(mut bound) = attempt(|| Some(LowerBound::at_the_end(&self.set, &nodes, &ends))) else { return 0 };
        for _ in 0..4 {
            let (mut guess, steps, nodes) = (bound.vectors.clone(), self.far(), self.controller());
            let set = if self.random.random_bool(0.03) { &self.foreign } else { &self.set };
            let next = if bound.steps < 2 && self.random.random_bool(0.7) {
                attempt(|| bound.step(set, &nodes, meter))
            } else {
                guess.iter_mut().for_each(|vector| self.spoil(vector));
                attempt(|| LowerBound::leap(&self.set, &nodes, guess, steps, meter))
            };
            let Some(next) = next else { continue };
            bound = next;
            for (domain, action) in iproduct!(0..LEVELS.len(), 0..self.dense.r.len()) {
                let first = self.decision(domain, action);
                let root = &if self.random.random_bool(0.03) { &self.foreign } else { &self.set }.points[domain];
                if let Some(answer) = attempt(|| bound.answer(&self.set, root, &first, meter)) {
                    self.confirm(&answer, bound.steps, (domain, first.action));
                    answers += 1;
                }
            }
        }
        answers
    }
}

#[test]
fn garbage_gives_a_refusal_or_a_true_bound() {
    let mut answers = [0; 2];
    for seed in 0..16 {
        let weight = if seed % 4 == 0 { nudged(zero_or_one(), 90) } else { plain_weight() };
        let dense = draw(models_with([2..=3, 2..=2, 2..=2], weight, nudged(plain_reward(), 17)), seed);
        // A small discount leaves the reference little doubt about the infinite horizon.
        let discount = if seed % 3 == 0 { tiny(3) } else { dense.discount.clone() };
        let dense = Dense { sense: Sense::Reward, discount, ..dense };
        let (model, budget) = (dense.model(), Budget::new(&Limits::none()));
        let meter = &mut budget.unlimited();
        let mut caller = Caller::new(&dense, &lay_out(&dense, &model, meter), seed);
        (0..10).for_each(|_| caller.add_point());
        for _ in 0..10 {
            answers = [answers[0] + caller.upper(meter), answers[1] + caller.lower(meter)];
        }
    }
    assert!(answers.iter().all(|count| *count > 1000), "only {answers:?} calls were answered");
}

/// Two states that are seen, where Cramer's rule gives each policy's values.
#[test]
fn a_cycle_is_accepted_only_with_the_optimal_values() {
    for seed in 0..30 {
        let dense = seen(draw(models([2..=2, 2..=3, 2..=2]), seed));
        let dense = Dense { sense: Sense::Reward, discount: fraction(9, 10), start: certain(2, 0), ..dense };
        let (model, budget) = (dense.model(), Budget::new(&Limits::none()));
        let meter = &mut budget.unlimited();
        let set = PointSet::new(lay_out(&dense, &model, meter));
        let policies = iproduct!(0..dense.r.len(), 0..dense.r.len()).map(|(first, second)| {
            let entry = |action: usize, from: usize, to: usize| {
                fraction((from == to).into(), 1) - &dense.discount * &dense.t[action][from][to]
            };
            let [a, b, c, d] = [entry(first, 0, 0), entry(first, 0, 1), entry(second, 1, 0), entry(second, 1, 1)];
            let (x, y, determinant) = (&dense.r[first][0], &dense.r[second][1], &a * &d - &b * &c);
            [(x * d - b * y) / &determinant, (a * y - x * c) / determinant]
        });
        let best = policies.clone().max_by_key(|[first, second]| first + second).unwrap();
        let nudges = [tiny(40), -tiny(40)].map(|hair| [&best[0] + hair, best[1].clone()]);
        let q = &dense.r[0][0] + &dense.discount * super::reference::dot(&dense.t[0][0], &best);

        // One guess rules out no action, and the other rules out all that are not optimal.
        let unit = fraction(2, 1).pow(set.layout.unit as i32);
        let close = best.iter().map(|value| num_traits::ToPrimitive::to_f64(&(value / &unit)).unwrap()).collect();
        for (corners, values) in iproduct!([vec![-7.0, 7.0], close], policies.chain(nudges)) {
            let guess = Values { corners: corners.repeat(LEVELS.len()), points: Vec::new() };
            let upper = UpperBound::leap(&set, guess, FOREVER, &Drawer::default(), meter).unwrap();
            let vertices = [0usize, 1].map(|state| Vertex {
                point: set.exact(0, model.belief([(state, 1)]).unwrap().into()),
                mixtures: vec![None; 3],
            });
            let given = values.each_ref().map(|value| Value::new(value, value).unwrap().lower);
            let answer = optimal_on_cycle((&set, &upper), (&vertices, &given), (&vertices[0].point, 0), meter);
            let found = answer.map(|answer| answer.gain(model.start(), (FOREVER, 0), 0).exact().unwrap());
            assert_eq!(found, (values == best).then(|| q.clone()), "model {seed}");
        }
    }
}
