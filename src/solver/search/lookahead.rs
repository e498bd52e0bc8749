//! One step ahead of a node: its outcomes, with a lower bound and the best known plan at each.

use itertools::Itertools;

use super::{At, Search};
use crate::budget::Meter;
use crate::kernel::{Backup, Bound, Node};

use crate::solver::bounds::alpha_set::Incumbent;

/// Where outcomes come from, and where their bounds go: an action, or an information relaxation.
pub trait Source<'a>: Send {
    fn child(&self, outcome: usize, meter: &mut Meter<'_>) -> Option<Node<'a>>;

    /// Takes in a bound at `child`, and gives the outcome's lower bound times its probability.
    fn absorb(&mut self, outcome: usize, child: &Node<'_>, bound: Bound, meter: &mut Meter<'_>) -> f64;
}

impl<'a> Source<'a> for Backup<'a> {
    fn child(&self, outcome: usize, meter: &mut Meter<'_>) -> Option<Node<'a>> {
        Backup::child(self, outcome, meter)
    }

    fn absorb(&mut self, outcome: usize, _: &Node<'_>, bound: Bound, _: &mut Meter<'_>) -> f64 {
        Backup::absorb(self, outcome, bound);
        self.branches[outcome].bound.lower
    }
}

/// One outcome. Its costs carry its probability, `mass`.
#[derive(Clone, Copy)]
pub struct Estimate {
    pub mass: f64,
    pub lower: f64,
    pub best: Incumbent,
}

/// The sums here only steer. The bound that counts comes from the source.
pub struct Lookahead<'a, S = Backup<'a>> {
    pub source: S,
    pub at: At<'a>,
    pub views: &'a [u32],
    /// Empty until the outcomes are estimated.
    pub outcomes: Vec<Estimate>,
    pub immediate: f64,
    pub discount: f64,
    pub lower: f64,
    pub upper: f64,
}

impl<'a, S: Source<'a>> Lookahead<'a, S> {
    pub fn add_up(&mut self) {
        let (lower, upper) = self.outcomes.iter().fold((0.0, 0.0), |(l, u), next| (l + next.lower, u + next.best.cost));
        let rounding = self.at.node.kernel.rounding;
        self.lower = rounding.below(self.immediate + self.discount * lower);
        self.upper = rounding.above(self.immediate + self.discount * upper);
    }

    /// Takes in what was found at the node after one outcome.
    pub fn absorb(&mut self, outcome: usize, child: &Node<'_>, found: super::Bounds, meter: &mut Meter<'_>) {
        let own = &mut self.outcomes[outcome];
        own.lower = self.source.absorb(outcome, child, found.proved, meter);
        own.best.improve(Incumbent { cost: found.best.cost * own.mass, ..found.best });
    }
}

impl Search<'_> {
    /// Finds the outcomes of `action`, and bounds each from below by the table.
    pub(super) fn expand<'a>(&mut self, at: At<'a>, action: usize) -> Lookahead<'a> {
        let (source, views) =
            (at.node.expand(action, &mut self.meter), self.store.children(at.view, action, &mut self.meter));
        self.stats.backups += 1;
        let (immediate, discount) = (source.immediate, self.kernel.dynamics().discount);
        Lookahead {
            lower: source.lower(),
            source,
            at,
            views,
            outcomes: Vec::new(),
            immediate,
            discount,
            upper: f64::INFINITY,
        }
    }

    /// Finds the best known plan at each outcome, unless that has been done.
    pub(super) fn estimate(&mut self, ahead: &mut Lookahead<'_>) {
        if ahead.outcomes.is_empty() {
            let each = ahead.source.branches.iter().zip(ahead.views).enumerate().map(|(outcome, (branch, view))| {
                let (view, weights) = (self.store.view(*view), ahead.source.weights_of(outcome));
                let best = self.best_known(view, &branch.outcome.states, weights, branch.leader);
                Estimate { mass: branch.mass, lower: branch.bound.lower, best }
            });
            ahead.outcomes = each.collect();
            ahead.add_up();
        }
    }

    /// The plan that takes the action, and then the best known plan at each outcome.
    pub(super) fn plan_of(&mut self, ahead: &Lookahead<'_>) -> Incumbent {
        let successors = self.config.exposed(ahead.outcomes.iter().map(|outcome| outcome.best.plan).collect_vec());
        Incumbent {
            cost: ahead.upper,
            plan: self.store.intern(ahead.at.view, ahead.source.action, &successors, &mut self.meter),
        }
    }
}
