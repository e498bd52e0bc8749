//! Follows a policy over an infinite horizon.
//!
//! The policy is asked once at each belief and memory, breadth first, until it leads nowhere new or the discount has
//! left too little weight to matter. Its answers make a [`Chain`], which gives the value.

use hashbrown::DefaultHashBuilder;
use indexmap::IndexMap;

use super::chain::{Chain, Goal, Node};
use super::{Key, PolicyEvaluator, Visit, footprint};
use crate::audit::place::{Place, Trail};
use crate::audit::policy::{Policy, Question};
use crate::budget::{Budget, Stop};
use crate::error::Result;
use crate::number::{Exact, Value};
use crate::solver::Horizon;

/// The share of the time limit by which the chain is valued. It is a little more than the asking may take.
const VALUING_SHARE: f64 = 0.8;

struct Walk<'e, 'a> {
    evaluator: &'e mut PolicyEvaluator<'a>,
    /// In the order of the chain's nodes, each with a shortest history and its length.
    found: IndexMap<Key, (Trail, usize), DefaultHashBuilder>,
}

/// Encloses the policy's expected gain, unless it leaves some decision open, and says why that is no narrower.
pub(super) fn gain(evaluator: &mut PolicyEvaluator, policy: &mut dyn Policy) -> Result<(Option<Value>, Option<Stop>)> {
    let auditor = evaluator.auditor;
    let goal = Goal::new(auditor.model, auditor.precision().expect("an infinite horizon has a precision"));
    let (mut chain, mut walk) = (Chain::new(&goal), Walk { evaluator, found: IndexMap::default() });
    for (chance, belief) in auditor.starts() {
        chain.start_at(walk.found.insert_full((belief, 0, None), (Trail::default(), 0)).0, &chance);
    }
    while let Some(((belief, memory, _), (trail, depth))) = walk.found.get_index(chain.len()) {
        if *depth >= goal.steps {
            let note = format!("Beliefs that take {depth} or more steps to reach weigh too little to be asked about.");
            walk.evaluator.evaluation.notes.push(note);
            break;
        }
        let (place, memory, depth) =
            (Place::new(belief.clone(), Horizon::Infinite, Some(trail.clone())), *memory, *depth);
        let Some(answer) = walk.evaluator.ask(policy, &place, memory)? else { break };
        chain.push(walk.expand(policy, Visit { place, answer }, memory, depth)?);
    }
    let budget = Budget::for_task(&auditor.limits, auditor.deadline(walk.evaluator.started, VALUING_SHARE));
    Ok(chain.value(&budget).unzip())
}

impl Walk<'_, '_> {
    /// Finds what follows an answer that was given after `depth` steps. It is a node of the chain if it has a choice.
    fn expand(&mut self, policy: &dyn Policy, visit: Visit, memory: usize, depth: usize) -> Result<Option<Node>> {
        let (auditor, Visit { place, answer }) = (self.evaluator.auditor, &visit);
        let (model, question) = (auditor.model, Question::new(auditor.model, place, memory, &self.evaluator.deadline));
        let mut node = Node { gain: Exact::ZERO, next: Vec::new() };
        for action in model.actions().iter() {
            let taken = answer.choice.as_ref().map_or_default(|choice| choice.mass(action));
            if taken.is_zero() && !auditor.all_beliefs {
                continue;
            }
            node.gain += &taken * model.mean_gain(&place.belief, action);
            for (observation, chance, belief) in model.successors(&place.belief, action) {
                self.evaluator.charge(&belief, Some(&chance));
                let bytes = footprint(&belief, Some(&chance), answer);
                let memory = policy.remember(&question, action, observation)?;
                let entry = self.found.entry((belief, memory, auditor.by_history.then_some(self.found.len())));
                node.next.push((entry.index(), &taken * chance));
                self.evaluator.budget.hold(Chain::EDGE_BYTES);
                entry.or_insert_with(|| {
                    self.evaluator.budget.hold(bytes);
                    (place.trail.as_ref().map_or_default(|trail| trail.then(action, observation)), depth + 1)
                });
            }
        }
        let node = answer.choice.is_some().then_some(node);
        self.evaluator.evaluation.visits.push(visit);
        Ok(node)
    }
}
