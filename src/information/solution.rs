//! Everything that follows from Q and Q^k at one belief.

use itertools::Itertools;

use super::verdict::{Standing, Verdict, standings, verdicts};
use crate::budget::Stop;
use crate::error::Result;
use crate::model::{Action, Belief, Index, Sense};
use crate::number::{Exact, Value};
use crate::solver::{ActionValues, Blind, Horizon, Solver};

/// The values at one belief, in the model's own sense. For a cost model EQPO and EVPO are savings, so still ≥ 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Solution {
    /// The rewards to go.
    pub horizon: Horizon,
    /// The belief.
    pub belief: Belief,
    /// The k of each Q^k, ascending and without 0. The other lists over k follow this order.
    pub blind: Vec<Blind>,
    /// V, the best Q.
    pub v: Value,
    /// V^k, the best Q^k.
    pub v_blind: Vec<Value>,
    /// EVPO^k = V − V^k.
    pub evpo: Vec<Value>,
    /// Each action, in the model's order.
    pub actions: Vec<ActionSolution>,
    /// Why the work ended, exactly when some value is an enclosure.
    pub stop: Option<Stop>,
    choice: Action,
    sense: Sense,
}

/// One action's part of a [`Solution`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ActionSolution {
    /// The action.
    pub action: Action,
    /// Q.
    pub q: Value,
    /// Q^k.
    pub q_blind: Vec<Value>,
    /// EQPO^k = Q − Q^k.
    pub eqpo: Vec<Value>,
    /// Whether the action is optimal.
    pub standing: Standing,
    /// `None` for a suboptimal action, and for one whose verdict needs a Q^∞ that was not asked for.
    pub verdict: Option<Verdict>,
}

impl Blind {
    /// Q^1 and Q^∞, which the commands compute unless told otherwise.
    pub const DEFAULT: [Self; 2] = [Self::Steps(1), Self::Forever];

    /// The list as [`Solution::blind`] has it.
    pub(super) fn ordered(blind: &[Self]) -> Vec<Self> {
        blind.iter().copied().filter(|k| *k != Self::NEVER).sorted().dedup().collect()
    }
}

impl Solver<'_> {
    /// Q, each Q^k for k in `blind`, and all that follows from them, at `belief` with `horizon` rewards to go.
    ///
    /// ```
    /// use evpo::{Blind, Limits, LoadOptions, Solver, Verdict};
    ///
    /// let model = evpo::load("t-maze", &LoadOptions::default())?;
    /// let solution = Solver::new(&model, &Limits::default()).solve(model.start(), 10, &Blind::DEFAULT)?;
    /// assert_eq!(model.actions().name(solution.choice()), "down");
    /// assert_eq!(solution.action(solution.choice()).verdict, Some(Verdict::PurelyEpistemic));
    /// assert_eq!(solution.v.to_string(), "5");
    /// # Ok::<(), evpo::Error>(())
    /// ```
    pub fn solve(&mut self, belief: &Belief, horizon: impl Into<Horizon>, blind: &[Blind]) -> Result<Solution> {
        let horizon = horizon.into();
        self.solve_by(belief, horizon, blind, |solver, asked| solver.action_values(belief, horizon, asked))
    }

    pub(super) fn solve_by(
        &mut self,
        belief: &Belief,
        horizon: Horizon,
        blind: &[Blind],
        search: impl FnOnce(&mut Self, &[Blind]) -> Result<ActionValues>,
    ) -> Result<Solution> {
        let blind = Blind::ordered(blind);
        let values = search(self, &[&[Blind::NEVER], &blind[..]].concat())?;
        Ok(Solution::derive(self.model().sense(), belief.clone(), horizon, blind, values))
    }
}

impl Solution {
    /// `values` has Q, and then Q^k for each of `blind`. Those stay as they are, so they equal a certificate's claims.
    fn derive(sense: Sense, belief: Belief, horizon: Horizon, blind: Vec<Blind>, values: ActionValues) -> Self {
        let flip = |value: Value| sense.gain(value);
        let gains: Vec<Vec<Value>> = values.q.into_iter().map(|q| q.into_iter().map(flip).collect()).collect();
        let mut v: Vec<Value> = gains.iter().map(Value::greatest).collect();
        let standings = standings(&gains[0], &v[0]);
        let q_forever = gains.last().filter(|_| blind.last() == Some(&Blind::Forever));
        let verdicts = verdicts(&standings, &gains[0], q_forever.map(Vec::as_slice));
        let choice = Action::new(gains[0].iter().position(|q| q.lower == v[0].lower).unwrap_or(0));
        let evpo = values_of_information(&v);

        let mut by_blindness: Vec<_> = gains.into_iter().map(Vec::into_iter).collect();
        let action = |(position, (standing, verdict))| {
            let mut q: Vec<Value> = by_blindness.iter_mut().flat_map(Iterator::next).collect();
            let eqpo = values_of_information(&q);
            let q_blind = q.drain(1..).map(flip).collect();
            ActionSolution { action: Action::new(position), q: flip(q.remove(0)), q_blind, eqpo, standing, verdict }
        };
        let actions = standings.into_iter().zip(verdicts).enumerate().map(action).collect();
        let v_blind = v.drain(1..).map(flip).collect();
        Self { horizon, belief, blind, v: flip(v.remove(0)), v_blind, evpo, actions, stop: values.stop, choice, sense }
    }

    /// The part about `action`.
    pub fn action(&self, action: Action) -> &ActionSolution {
        &self.actions[action.position()]
    }

    /// Q^k of `action`, if it was asked for. [`Blind::NEVER`] gives Q.
    pub fn q_at(&self, action: Action, blind: Blind) -> Option<&Value> {
        let action = self.actions.get(action.position())?;
        if blind == Blind::NEVER { Some(&action.q) } else { self.pick(&action.q_blind, blind) }
    }

    /// EQPO^k of `action`, if Q^k was asked for.
    pub fn eqpo_at(&self, action: Action, blind: Blind) -> Option<&Value> {
        self.pick(&self.actions.get(action.position())?.eqpo, blind)
    }

    /// V^k, if Q^k was asked for. [`Blind::NEVER`] gives V.
    pub fn v_at(&self, blind: Blind) -> Option<&Value> {
        if blind == Blind::NEVER { Some(&self.v) } else { self.pick(&self.v_blind, blind) }
    }

    /// EVPO^k, if Q^k was asked for.
    pub fn evpo_at(&self, blind: Blind) -> Option<&Value> {
        self.pick(&self.evpo, blind)
    }

    fn pick<'a>(&self, values: &'a [Value], blind: Blind) -> Option<&'a Value> {
        values.get(self.blind.binary_search(&blind).ok()?)
    }

    /// The actions proved optimal.
    pub fn optimal(&self) -> impl Iterator<Item = Action> + Clone {
        self.with_standing(Standing::Optimal)
    }

    /// The other actions that may be optimal. There are none when every Q is exact.
    pub fn possibly_optimal(&self) -> impl Iterator<Item = Action> + Clone {
        self.with_standing(Standing::PossiblyOptimal)
    }

    fn with_standing(&self, standing: Standing) -> impl Iterator<Item = Action> + Clone {
        self.actions.iter().filter(move |action| action.standing == standing).map(|action| action.action)
    }

    /// What `action` gives up against the best one: V − Q, or the reverse for costs.
    ///
    /// It is compared only with the others, so that an action proved optimal loses exactly 0 even under enclosures.
    pub fn loss(&self, action: Action) -> Value {
        let q = &self.action(action).q;
        if q.is_exact() {
            return self.sense.gain(self.v.minus(q));
        }
        let others = self.actions.iter().filter(|other| other.action != action);
        let best_other =
            others.map(|other| self.sense.gain(other.q.clone())).reduce(|best, other| best.greater(&other));
        best_other.map_or(Value::ZERO, |best| best.minus(&self.sense.gain(q.clone())).greater(&Value::ZERO))
    }

    /// What an agent that must act does: the action with the best guaranteed Q, and among equals the first.
    pub fn choice(&self) -> Action {
        self.choice
    }
}

/// The first of `gains` less each of the others. The true values never rise along the list, so a later lower bound
/// holds for an earlier value, and an earlier upper bound for a later one.
fn values_of_information(gains: &[Value]) -> Vec<Value> {
    let Some((closed_loop, blind)) = gains.split_first() else { return Vec::new() };
    if gains.iter().all(Value::is_exact) {
        return blind.iter().map(|blind| Value::point(&closed_loop.lower - &blind.lower)).collect();
    }
    let lower = |from: usize| gains[from..].iter().map(|gain| &gain.lower).fold(&gains[from].lower, Ord::max);
    let upper = |to: usize| gains[..to].iter().map(|gain| &gain.upper).fold(&gains[to].upper, Ord::min);
    (1..gains.len()).map(|k| Value::between((lower(0) - upper(k)).max(Exact::ZERO), upper(0) - lower(k))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::State;

    fn between(lower: i8, upper: i8) -> Value {
        Value::between(lower.into(), upper.into())
    }

    #[test]
    fn the_order_of_blind_values_tightens_their_differences() {
        let gains = [between(0, 10), between(-50, 50), between(4, 4)];
        assert_eq!(values_of_information(&gains), [between(0, 6), between(0, 6)]);
    }

    #[test]
    fn for_costs_the_least_is_best_and_differences_are_savings() {
        let q = vec![vec![between(1, 6), between(2, 3), between(4, 5)], vec![between(7, 7); 3]];
        let values = ActionValues { q, stop: Some(Stop::WorkLimit) };
        let solution =
            Solution::derive(Sense::Cost, Belief::certain(State::new(0)), 2.into(), vec![Blind::Forever], values);
        assert_eq!((&solution.v, &solution.evpo[0]), (&between(1, 3), &between(4, 6)));
        assert_eq!((&solution.actions[2].q, &solution.actions[2].eqpo[0]), (&between(4, 5), &between(2, 3)));
        assert_eq!(solution.possibly_optimal().collect::<Vec<_>>(), [Action::new(0), Action::new(1)]);
        assert_eq!(solution.choice(), Action::new(1));
    }
}
