//! Value iteration on a graph of exact beliefs, each of which is found once and serves every stage.
//!
//! A belief on the frontier is taken to cost nothing, which can only flatter the actions that lead there. If every move
//! that may be best keeps away from the frontier, the graph is *closed*, and the best of those moves are optimal.
//! Lean: `cost_nonneg`, `actionBound_sound`, `optimal_of_actions`.

use super::*;

pub type Graph<'m> = Sealed<Iteration<'m>>;

pub struct Iteration<'m> {
    pub beliefs: BeliefGraph<'m>,
    pub root: Root,
    pub rounding: Rounding,
    costs: Costs,
    immediate: Vec<f64>,
    /// The least cost, indexed `[steps left × nodes + node]`.
    pub least: Vec<f64>,
    /// Once closed, for each step from the first, the moves that may be best. A node's are together, best first.
    pub choices: Vec<Vec<u32>>,
    pub valuation: Option<Valuation>,
}

impl<'m> Graph<'m> {
    pub fn new(model: &'m Model, belief: Arc<Belief>, stage: StageKey) -> Self {
        let (beliefs, root) = (BeliefGraph::new(model, belief.clone(), stage), Root::new(belief, stage, 0));
        let (rounding, costs) = (Rounding::new(model, stage.0), Costs::flat(model, stage.0));
        let (immediate, least, choices, valuation) = Default::default();
        Sealed(Iteration { beliefs, root, rounding, costs, immediate, least, choices, valuation })
    }

    fn mean_cost(&self, steps: usize, (node, choice): (usize, usize)) -> f64 {
        self.beliefs.floats(node).map(|(state, weight)| weight * self.costs.at(steps).get(choice, state)).sum()
    }

    pub fn grow(&mut self, meter: &mut Meter<'_>) {
        require(self.choices.is_empty(), "a closed graph cannot grow");
        self.0.immediate.push(self.mean_cost(1, self.beliefs.parts_of(self.immediate.len())));
        self.0.beliefs.grow(meter);
    }

    /// C(b, a) = cost(b, a) + γ Σ_o P(o | b, a) C(b^{a,o}), with `steps` left.
    #[inline(always)]
    pub fn cost(&self, of: u32, steps: usize) -> f64 {
        let (now, later) = (self.immediate[of as usize], &self.least[(steps - 1) * self.beliefs.nodes.len()..]);
        self.beliefs.edges[of as usize].iter().fold(now, |sum, (next, weight)| sum + weight * later[*next as usize])
    }

    /// Iterates in floats, and closes the graph if it can. `None` when it cannot, or the meter runs out.
    pub fn close(&mut self, meter: &mut Meter<'_>) -> Option<()> {
        let (horizon, nodes, actions) = (self.root.stage.0, self.beliefs.nodes.len(), self.costs.at(1).count as u32);
        let (moves, expanded) = (|node| node * actions..(node + 1) * actions, self.immediate.len() as u32 / actions);
        let last = |node| (0..self.costs.at(0).count).map(|v| self.mean_cost(0, (node, v))).fold(f64::MAX, lesser);
        (self.0.least, self.0.choices, self.0.valuation) = ((0..nodes).map(last).collect(), Vec::new(), None);
        self.0.least.resize(horizon * nodes, 0.0);
        let ticks = self.beliefs.ticks_per_stage();
        for steps in 1..horizon {
            meter.spend(ticks)?;
            for node in 0..expanded {
                let least = moves(node).map(|of| self.cost(of, steps)).fold(f64::MAX, lesser);
                self.0.least[steps * nodes + node as usize] = raised(least);
            }
        }
        let (mut choices, mut reached_at) = (vec![Vec::from_iter(moves(0))], vec![0; nodes]);
        for steps in (1..horizon).rev() {
            let mut chosen = Vec::new();
            for &(node, _) in choices.last()?.iter().flat_map(|of| &self.beliefs.edges[*of as usize]) {
                if std::mem::replace(&mut reached_at[node as usize], steps) != steps {
                    let (first, most) = (chosen.len(), self.rounding.above(self.least[steps * nodes + node as usize]));
                    let may_be_best = |of: &u32| self.rounding.below(self.cost(*of, steps)) <= most;
                    chosen.extend((node < expanded).then(|| moves(node))?.filter(may_be_best));
                    chosen[first..].sort_by(|a, b| self.cost(*a, steps).total_cmp(&self.cost(*b, steps)));
                }
            }
            meter.spend(10 * chosen.len())?;
            choices.push(chosen);
        }
        (self.0.valuation, self.0.choices) = (Some(Valuation::new(&self.beliefs, &choices, meter)?), choices);
        Some(())
    }

    /// Works on the exact values of a closed graph. `None` until they are finished.
    pub fn evaluate(&mut self, meter: &mut Meter<'_>) -> Option<()> {
        self.0.valuation.as_mut()?.advance(&self.0.beliefs, &mut self.0.choices, meter)
    }

    /// An action's gain at the root of a closed graph: exact if that is finished, and else within rounding.
    pub fn answer(&self, action: usize) -> Option<Answer> {
        let exact = self.valuation.as_ref()?.gains.get(action).cloned();
        let cost = self.cost(self.choices[0][action], self.root.stage.0);
        let bounds = (self.rounding.below(cost), self.rounding.above(cost));
        Some(self.root.answer((self.beliefs.model, &self.costs), action, bounds, exact))
    }
}
