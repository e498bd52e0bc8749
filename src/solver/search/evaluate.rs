//! Works out the exact value of a solved plan, a stage at a time from the last.
//!
//! Gains have digits in proportion to the steps left, so keeping them all would take memory in the square of the
//! horizon. Long ones are kept only at the top of each block of stages, where another plan that joins this one finds them.

use dashu_int::{IBig, UBig};
use hashbrown::HashMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::Search;
use super::node::Node;
use crate::model::Integers;
use crate::number::{Exact, words};
use crate::solver::digits::{LEAST_WORDS, Run, STEPS_APART};
use crate::solver::store::plan::PlanId;

/// Threads take this many short plans at a time.
const PLANS_PER_JOB: usize = 16;

/// Plans of one stage, each once. There is at least one.
type Layer = Vec<PlanId>;

type Gains = HashMap<PlanId, Box<[IBig]>, FxBuildHasher>;

impl Search<'_> {
    /// The exact gain of a plan at a node. `None` when the meter runs out.
    pub fn evaluate(&mut self, node: &Node<'_>, plan: PlanId) -> Option<Exact> {
        let (store, layers) = (self.store, self.unevaluated(plan));
        let integers = store.integers(&mut self.meter)?;
        let stage = |layer: &Layer| store.stage(store.stage_of(layer[0]));
        let block_of = |layer: &Layer| stage(layer).steps.div_ceil(STEPS_APART);
        for block in layers.chunk_by(|a, b| block_of(a) == block_of(b)) {
            // Later questions tend to be about the stages just after this one's.
            let is_near = stage(&block[block.len() - 1]).steps + STEPS_APART > node.stage.steps;
            let scale = store.scale(stage(&block[0]).next, integers, &mut self.meter);
            // The end has no step to back up, and its scale of 1 sends it this way.
            if is_near || words(scale) < LEAST_WORDS {
                block.iter().for_each(|layer| self.evaluate_layer(layer));
            } else {
                self.evaluate_top(block, (integers, scale))?;
            }
        }
        let belief = self.belief(node)?;
        store.plan_value(plan, belief, self.budget, &mut self.meter)
    }

    /// The plans from `top` on whose gains are needed, last stage first.
    fn unevaluated(&mut self, top: PlanId) -> Vec<Layer> {
        let (store, mut layers, mut reached) = (self.store, Vec::new(), vec![top]);
        loop {
            self.meter.charge(20 * reached.len());
            reached.sort_unstable();
            let layer = reached.drain(..).dedup().filter(|plan| !store.plan(*plan).is_evaluated()).collect_vec();
            if layer.is_empty() {
                layers.reverse();
                return layers;
            }
            layer.iter().for_each(|plan| reached.extend(&store.plan(*plan).successors));
            layers.push(layer);
        }
    }

    fn evaluate_layer(&mut self, layer: &[PlanId]) {
        self.side_by_side(&mut layer.chunks(PLANS_PER_JOB).collect_vec(), |search, plans| {
            for plan in *plans {
                search.store.plan_gains(*plan, &mut search.meter);
            }
        });
    }

    /// Keeps the gains of a block's top layer, given the scale of the stage after its last.
    fn evaluate_top(&mut self, block: &[Layer], after: (&Integers, &UBig)) -> Option<()> {
        let runs = Run::cut(after.1, self.thread_count());
        let mut parts = runs.into_iter().map(|run| (run, None)).collect_vec();
        self.side_by_side(&mut parts, |search, (run, gains)| *gains = search.back_up_run(block, *run, after));
        let parts = parts.into_iter().map(|(run, gains)| Some((run, gains?))).collect::<Option<Vec<_>>>()?;
        for plan in block.last()? {
            let whole = |state: usize| parts.iter().map(|(run, gains)| run.worth(&gains[plan][state])).sum();
            let gains = (0..parts[0].1[plan].len()).map(whole).collect();
            self.store.keep_gains(*plan, gains, &mut self.meter);
        }
        Some(())
    }

    /// What one run of digits gives to the gains of a block's top layer.
    fn back_up_run(&mut self, block: &[Layer], run: Run, (integers, scale): (&Integers, &UBig)) -> Option<Gains> {
        let (store, meter) = (self.store, &mut self.meter);
        let (mut later, mut scale) = (Gains::default(), run.of_scale(scale));
        for layer in block {
            scale *= integers.growth(store.model, store.stage(store.stage_of(layer[0])).sees());
            let (mut now, mut bytes) = (Gains::default(), 0);
            for id in layer {
                let plan = store.plan(*id);
                for next in &plan.successors {
                    if !later.contains_key(next) {
                        later.insert(*next, store.plan_gains(*next, meter)?.iter().map(|gain| run.of(gain)).collect());
                    }
                }
                let successors = plan.successors.iter().map(|next| &*later[next]).collect_vec();
                let gains = store.back_up_gains(plan, &successors, (integers, &scale), meter);
                bytes += 2 * 8 * words(&scale) * gains.len();
                if meter.exhausted() || !self.budget.demand(bytes as u64) {
                    return None;
                }
                now.insert(*id, gains);
            }
            later = now;
        }
        Some(later)
    }
}
