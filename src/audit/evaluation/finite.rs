//! A policy's exact value over a finite horizon.
//!
//! The value is Σ γ^t · P(node) · r(node) over the nodes that the policy reaches, one layer for each step. Histories
//! that end in the same belief and memory share a node, so the policy is asked once there.

use hashbrown::DefaultHashBuilder;
use indexmap::IndexMap;
use indexmap::map::Entry;

use super::{Key, PolicyEvaluator, Visit, footprint};
use crate::audit::place::{Place, Trail};
use crate::audit::policy::{Policy, Question};
use crate::error::Result;
use crate::kernel::Range;
use crate::number::{Exact, Value};

/// The nodes with one number of steps left, in the order in which they were found.
type Layer = IndexMap<Key, Arrival, DefaultHashBuilder>;

/// How a node is reached.
struct Arrival {
    trail: Trail,
    /// γ^t times the chance of being here. `None` where the policy never comes.
    mass: Option<Exact>,
}

impl Arrival {
    fn merge(&mut self, other: Self) {
        match (&mut self.mass, &other.mass) {
            (Some(sum), Some(mass)) => *sum += mass,
            // A history that the policy really produces is the better one to show.
            (None, Some(_)) => *self = other,
            (_, None) => {}
        }
    }
}

struct Walk<'e, 'a> {
    evaluator: &'e mut PolicyEvaluator<'a>,
    /// The layer to be asked next.
    next: Layer,
    /// The mass of that layer that there was no time to work out.
    skipped: Value,
    gain: Exact,
    undecided: bool,
}

/// The policy's expected gain over `steps` steps, unless it leaves some decision open.
pub(super) fn gain(evaluator: &mut PolicyEvaluator, policy: &mut dyn Policy, steps: usize) -> Result<Option<Value>> {
    let root = |(mass, belief)| ((belief, 0, None), Arrival { trail: Trail::default(), mass: Some(mass) });
    let (model, next) = (evaluator.auditor.model, evaluator.auditor.starts().into_iter().map(root).collect());
    let (mut walk, mut unexplored) =
        (Walk { evaluator, next, skipped: Value::ZERO, gain: Exact::ZERO, undecided: false }, Value::ZERO);
    for steps_left in (1..=steps).rev() {
        let mut skipped = std::mem::replace(&mut walk.skipped, Value::ZERO);
        for ((belief, memory, _), Arrival { trail, mass }) in std::mem::take(&mut walk.next) {
            let place = Place::new(belief, steps_left.into(), Some(trail));
            match walk.evaluator.ask(policy, &place, memory)? {
                Some(answer) => walk.expand(policy, Visit { place, answer }, memory, mass)?,
                None => skipped = skipped.plus(&shortened(&mass.unwrap_or_default())),
            }
        }
        if skipped != Value::ZERO {
            let range = Range::of(model).of_any_policy(model, steps_left);
            let [one, other] = [skipped.lower.max(Exact::ZERO), skipped.upper].map(|mass| range.weighted(&mass));
            unexplored = unexplored.plus(&Value::between(one.lower.min(other.lower), one.upper.max(other.upper)));
        }
    }
    Ok((!walk.undecided).then(|| Value::point(walk.gain).plus(&unexplored)))
}

/// A short mass as it is, and a long one rounded outward. Adding up long ones would take the solver's time.
fn shortened(mass: &Exact) -> Value {
    Value::around(mass.numerator().clone(), mass.numerator().clone(), mass.denominator())
}

impl Walk<'_, '_> {
    /// Follows the answer at a node whose [`Arrival::mass`] is `here`.
    fn expand(&mut self, policy: &dyn Policy, visit: Visit, memory: usize, here: Option<Exact>) -> Result<()> {
        let (model, Visit { place, answer }) = (self.evaluator.auditor.model, &visit);
        let question = Question::new(model, place, memory, &self.evaluator.deadline);
        let last_step = place.steps_left == 1;
        self.undecided |= here.is_some() && answer.choice.is_none();
        for action in model.actions().iter() {
            let chance = answer.choice.as_ref().map(|choice| choice.mass(action)).filter(|chance| !chance.is_zero());
            let mass = here.as_ref().zip(chance).map(|(mass, chance)| mass * chance);
            if let Some(mass) = &mass {
                self.gain += mass * model.mean_gain(&place.belief, action);
            }
            let wanted = if last_step {
                mass.is_some() && !model.terminal_gains().is_empty()
            } else {
                mass.is_some() || self.evaluator.auditor.all_beliefs
            };
            if !wanted {
                continue;
            }
            let mass = mass.map(|mass| mass * model.exact_discount());
            let mut masses = Vec::new();
            for (observation, chance, belief) in model.split_lazily(&model.predict(&place.belief, action), action) {
                // The outcomes before this one are asked about next, and that reports the limit.
                if !masses.is_empty() && !last_step && self.evaluator.deadline.expired().is_some() {
                    let whole = shortened(&mass.clone().unwrap_or_default());
                    self.skipped =
                        masses.iter().fold(self.skipped.plus(&whole), |left, done| left.minus(&shortened(done)));
                    break;
                }
                let mass = mass.as_ref().map(|mass| mass * chance);
                masses.push(mass.clone().unwrap_or_default());
                self.evaluator.charge(&belief, mass.as_ref());
                if last_step {
                    self.gain += mass.unwrap_or_default() * model.terminal_gain(&belief);
                    continue;
                }
                let bytes = footprint(&belief, mass.as_ref(), answer);
                let trail = place.trail.as_ref().map_or_default(|trail| trail.then(action, observation));
                let memory = policy.remember(&question, action, observation)?;
                match self.next.entry((belief, memory, self.evaluator.auditor.by_history.then_some(self.next.len()))) {
                    Entry::Occupied(mut known) => known.get_mut().merge(Arrival { trail, mass }),
                    Entry::Vacant(new) => {
                        new.insert(Arrival { trail, mass });
                        self.evaluator.budget.hold(bytes);
                    }
                }
            }
        }
        self.evaluator.evaluation.visits.push(visit);
        Ok(())
    }
}
