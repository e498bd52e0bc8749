//! Stages, and their tables: for each action a vector whose product with any belief is at most its cost there.

use std::collections::BTreeMap;

use super::*;

pub struct Stage {
    pub key: StageKey,
    /// Unlike that of any other stage, in any kernel.
    pub(super) id: u64,
    /// The position of the stage after it.
    pub next: usize,
    /// At the end, its rows are the terminal vectors.
    pub table: Vectors,
    /// Why the entries that beat the fast informed bound hold, by (state, action).
    pub tightened: BTreeMap<(usize, usize), Term>,
}

impl Stage {
    pub(super) fn new(key: StageKey, next: usize, table: Vectors) -> Self {
        Self { key, id: fresh_ids(1), next, table, tightened: BTreeMap::new() }
    }
}

impl Kernel<'_> {
    /// Opens a stage, once the one after it is open. A table that is cut short is weak, but true.
    pub fn open(&mut self, key: StageKey, meter: &mut Meter<'_>) {
        let is_stage = key.1 <= key.0 && key.0 <= self.costs.horizon;
        require(is_stage && !self.positions.contains_key(&key), "no such new stage");
        let (next, table) = (self.positions[&after(key)], self.costs.at(key.0).clone());
        meter.hold(size_of_val(&*table.lanes) + 2 * size_of::<Stage>());
        self.0.positions.insert(key, self.0.stages.len());
        self.0.stages.push(Stage::new(key, next, table));
        self.inform(self.stages.len() - 1, meter);
    }

    /// Raises a table to the fast informed bound (Hauskrecht, 2000), which tells the agent the state that it has left.
    /// Lean: `tableBound_sound`, and `actionBound_sound` at each certain state.
    pub fn inform(&mut self, stage: usize, meter: &mut Meter<'_>) {
        let (dynamics, positions) = (&self.0.plans.dynamics, [self.0.stages[stage].next, stage]);
        let [later, now] = self.0.stages.get_disjoint_mut(positions).expect("a step is left");
        let (costs, states, blocks) = (self.0.costs.at(now.key.0), self.0.model.states().count(), later.table.blocks());
        // Each observation that can follow a state has a slot, with one sum for each block of the later table.
        let mut slots = vec![usize::MAX; if now.key.1 > 0 { 1 } else { self.0.model.observations().count() }];
        let (mut seen, mut sums) = (Vec::new(), Vec::<Lanes>::new());
        self.0.simd.dispatch(
            #[inline(always)]
            || {
                for (action, state) in itertools::iproduct!(0..costs.count, 0..states) {
                    let mut products = 0;
                    for &(reached, chance) in &dynamics.transitions[action * states + state] {
                        let emitted = &*dynamics.emissions[action * states + reached as usize];
                        for &(observation, likelihood) in if now.key.1 > 0 { &[(0, 1.0)] } else { emitted } {
                            let slot = &mut slots[observation as usize];
                            if *slot == usize::MAX {
                                *slot = sums.len();
                                seen.push(observation as usize);
                                sums.resize(sums.len() + blocks, [0.0; WIDTH]);
                            }
                            for (block, sum) in sums[*slot..][..blocks].iter_mut().enumerate() {
                                add_scaled(sum, chance * likelihood, &later.table.block(block)[reached as usize]);
                            }
                            products += blocks;
                        }
                    }
                    let each = sums.chunks(blocks).map(|sums| sums.iter().map(least).fold(f64::INFINITY, f64::min));
                    let cost = costs.get(action, state) + dynamics.discount * each.sum::<f64>();
                    if cost >= TINY && cost > now.table.get(action, state) {
                        now.table.set(action, state, cost);
                    }
                    seen.drain(..).for_each(|observation| slots[observation] = usize::MAX);
                    sums.clear();
                    meter.spend(10 + 2 * products)?;
                }
                Some(())
            },
        );
    }

    /// Raises a table's entry to a bound on one action where the state is certain. Lean: `step_sound`.
    pub fn tighten(&mut self, root: &Root, bound: Bound) {
        let position = self.stage_of(root);
        let (stage, weights) = (&mut self.0.stages[position], root.belief.weights());
        require(bound.node == root.id && weights.len() == 1 && stage.key.0 > 0, "the bound is not at a corner");
        let (state, action) = (weights[0].0.position(), bound.action.expect("the bound is on one action") as usize);
        if bound.lower > stage.table.get(action, state) {
            stage.table.set(action, state, bound.lower);
            stage.tightened.extend(self.0.recorder.is_on.then_some(((state, action), bound.0.term)));
        }
    }
}
