//! An information relaxation: the agent is told how good its state is, but not which action makes it so.
//!
//! Being told can only help, so that cost is a lower bound. It splits a belief into parts on much smaller supports,
//! where interpolation works well. It is strong where the fast informed bound is weakest: with certain moves, many
//! states are equally far from a goal. Where no two states tie in value it is never tried.

use itertools::Itertools;

use super::lookahead::{Estimate, Lookahead, Source};
use super::{At, Bounds, Goal, Search};
use crate::budget::Meter;
use crate::kernel::{Bound, Lemma, Node};
use crate::solver::config::Technique;
use crate::solver::store::Partition;

struct Parts<'a> {
    whole: &'a Node<'a>,
    /// Each part's support and weights, its lower bound, and its lemma once it has been searched.
    parts: Vec<(u32, Vec<f64>, f64, Option<Lemma>)>,
}

impl<'a> Source<'a> for Parts<'a> {
    fn child(&self, part: usize, _: &mut Meter<'_>) -> Option<Node<'a>> {
        Some(self.whole.beside(self.parts[part].0, self.parts[part].1.clone()))
    }

    fn absorb(&mut self, part: usize, child: &Node<'_>, mut bound: Bound, meter: &mut Meter<'_>) -> f64 {
        let (_, weights, lower, lemma) = &mut self.parts[part];
        let found = bound.lower * weights.iter().sum::<f64>();
        if found > *lower {
            (*lower, *lemma) = (found, child.lemma(&mut bound, meter));
        }
        *lower
    }
}

impl Search<'_> {
    /// Tries to raise the lower bound to `wanted`.
    pub(super) fn relax(&mut self, at: At<'_>, bounds: &mut Bounds, wanted: f64) {
        let (node, rounding, (steps, blind)) = (at.node, self.kernel.rounding, at.node.stage.key);
        // To an agent that will see nothing else, being told is worth too much to give a close bound.
        if blind == steps || node.faint || !self.config.uses(Technique::InformationRelaxation) {
            return;
        }
        let (views, positions) = &**at.view.parts.get_or_init(|| Box::new(self.split(at)));
        if views.is_empty() || !at.view.table.is_worth_relaxing(self.config) {
            return;
        }
        let (start, mut parts, mut outcomes) = (self.meter.ticks(), Vec::new(), Vec::new());
        for (view, positions) in views.iter().map(|view| self.store.view(*view)).zip(positions) {
            let (states, weights) =
                (self.kernel.dynamics().states(view.support), positions.iter().map(|at| node.weights[*at]));
            let weights = weights.collect_vec();
            let (lower, leader) = node.stage.table.least_product(states, &weights);
            outcomes.push(Estimate {
                mass: weights.iter().sum(),
                lower,
                best: self.best_known(view, states, &weights, leader),
            });
            parts.push((view.support, weights, lower, None));
        }
        let source = Parts { whole: node, parts };
        let mut ahead =
            Lookahead { source, at, views, outcomes, immediate: 0.0, discount: 1.0, lower: 0.0, upper: 0.0 };
        ahead.add_up();
        let slack = self.config.relaxation_slack * (bounds.best.cost - wanted);
        let goal = Goal { cutoff: rounding.above(rounding.above(rounding.above(wanted))), slack };
        // It is dropped once it cannot beat what is wanted by a fair part of the room, as it would cost too much.
        self.narrow_outcomes(&mut ahead, goal, wanted + self.config.relaxation_slack * slack);
        let searched =
            ahead.source.parts.iter().zip(&ahead.outcomes).filter_map(|(part, own)| Some((part.3.as_ref()?, own.mass)));
        let searched = self.config.exposed(searched.collect_vec());
        if !searched.is_empty() {
            bounds.proved.raise(node.interpolate(&searched, &mut self.meter));
        }
        at.view.table.relaxations.note(self.meter.ticks() - start, bounds.proved.lower >= wanted);
        self.stats.note(Technique::InformationRelaxation, bounds.proved.lower >= wanted);
    }

    /// A support's states, grouped by their value in the MDP. Nothing, if that groups all or none of them.
    fn split(&mut self, at: At<'_>) -> Partition {
        let (states, Some(values)) = (at.node.states, self.kernel.costs.ceilings.get(at.node.stage.key.0)) else {
            return Default::default();
        };
        let value = |position: &usize| &values.numerators[states[*position] as usize];
        let positions = (0..states.len()).sorted_by_key(value).collect_vec();
        let groups = positions.chunk_by(|a, b| value(a) == value(b)).collect_vec();
        self.meter.hold(40 * states.len());
        let part = |group: &&[usize]| {
            let support =
                self.kernel.dynamics().support_id(&group.iter().map(|at| states[*at]).collect_vec(), &mut self.meter);
            (self.store.view_id(at.view.stage, support, &mut self.meter), group.to_vec())
        };
        if (2..states.len()).contains(&groups.len()) { groups.iter().map(part).unzip() } else { Default::default() }
    }
}
