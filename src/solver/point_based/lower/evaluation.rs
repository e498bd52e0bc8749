//! What the controller is worth, and which of its nodes are of use.

use indexmap::IndexSet;
use itertools::Itertools;

use super::Controller;
use crate::policy::Decision;
use crate::solver::point_based::crew::{Crew, vectorised};

/// Sweeps are slow if eight of them leave more than this part of the unevenness.
const SLOW: f64 = 0.7;

impl Controller<'_> {
    /// Backs up every node from the vectors `old` into `new`, and then shows `finish` the node and its two vectors.
    pub(super) fn map_nodes<R: Send>(
        &self,
        old: &[Vec<f64>],
        new: &mut [Vec<f64>],
        crew: Crew<'_>,
        finish: impl Fn(&Decision, &[f64], &mut [f64]) -> R + Sync,
    ) -> Vec<R> {
        let (layout, jobs) = (&self.layout, self.nodes.iter().zip(old).zip(new));
        crew.for_ticks(self.nodes.len() * self.nodes[0].ticks(layout)).map(jobs, |((node, own), new), sums, meter| {
            meter.charge(node.ticks(layout));
            vectorised!(layout, {
                node.back_up((layout, self.discount), old, sums, new);
                finish(node, own, new)
            })
        })
    }

    /// One backup of every α-vector. Gives the least and the greatest change in any entry.
    fn sweep(&mut self, next: &mut Vec<Vec<f64>>, crew: Crew<'_>) -> (f64, f64) {
        let changes = self.map_nodes(
            &self.vectors,
            next,
            crew,
            #[inline(always)]
            |_, old, new| change(old, new),
        );
        std::mem::swap(&mut self.vectors, next);
        changes.into_iter().fold((f64::MAX, f64::MIN), |a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// What every entry gains in a sweep it will gain again and again (MacQueen, 1966), so this much in all.
    fn in_the_end(&self, change: f64) -> f64 {
        change * self.discount / (1.0 - self.discount)
    }

    /// Sweeps for about so many `ticks`, unless the changes become even. Gives their last range.
    fn iterate(&mut self, ticks: f64, crew: Crew<'_>) -> (f64, f64) {
        let (mut next, end) = (self.vectors.clone(), crew.budget.spent() as f64 + ticks);
        let (enough, mut before) = ((self.tuning.tolerance * self.step_error).max(1e-15), f64::MAX);
        let mut sweeps = 0;
        loop {
            sweeps += 1;
            let (least, most) = self.sweep(&mut next, crew);
            if most - least <= enough || crew.budget.spent() as f64 >= end || crew.is_stopped() {
                return (least, most);
            }
            if sweeps % 8 == 0 && most - least > SLOW * std::mem::replace(&mut before, most - least) {
                self.solve(enough / 2.0, end, crew);
            }
        }
    }

    /// Gets the α-vectors ready for a leap, in at most about so many `ticks`. Says whether more would have helped
    /// little.
    ///
    /// A leap loses by the entry that is furthest above its backup, however little that entry matters. So they are all
    /// lowered until none is, though never under the `floor` that any policy earns. From there they only rise, and
    /// `worth`, the value at the roots, rises as fast as the entries that matter.
    pub fn settle(&mut self, floor: &[f64], worth: impl Fn(&[Vec<f64>]) -> f64, ticks: f64, crew: Crew<'_>) -> bool {
        let end = crew.budget.spent() as f64 + ticks;
        let (least, most) = self.iterate(ticks / 2.0, crew);
        let (mut hoped, mut next) =
            (worth(&self.vectors) + self.in_the_end(0f64.clamp(least, most)), self.vectors.clone());
        let shift = self.in_the_end(least);
        for (node, vector) in self.nodes.iter().zip(&mut self.vectors) {
            let states = &self.layout.domains[node.domain].states;
            vector
                .iter_mut()
                .zip(states)
                .for_each(|(value, state)| *value = (*value + shift).max(floor[*state as usize]));
        }
        let (mut proved, allowed) = (worth(&self.vectors), self.in_the_end(self.tuning.tolerance * self.step_error));
        while proved < hoped - allowed && (crew.budget.spent() as f64) < end && !crew.is_stopped() {
            let (least, most) = self.sweep(&mut next, crew);
            proved = worth(&self.vectors) + self.in_the_end(least);
            hoped = hoped.min(worth(&self.vectors) + self.in_the_end(most));
        }
        proved >= hoped - 3.0 * allowed
    }

    /// Iterates the α-vectors for about so many `ticks`, and makes them ready for searching.
    pub fn evaluate(&mut self, ticks: f64, crew: Crew<'_>) {
        let (least, most) = self.iterate(ticks, crew);
        let shift = self.in_the_end(0f64.clamp(least, most));
        self.vectors.iter_mut().flatten().for_each(|value| *value += shift);
        self.shelve(&mut crew.budget.meter());
        let bytes = self
            .vectors
            .iter()
            .zip(&self.nodes)
            .map(|(vector, node)| 250 + 36 * vector.len() + 4 * node.next.len())
            .sum();
        crew.budget.release(std::mem::replace(&mut self.bytes, bytes));
        crew.budget.hold(bytes);
    }

    /// Keeps the nodes that are best at some node's belief, and those that they lead to.
    pub(super) fn prune(&mut self, crew: Crew<'_>) {
        let winners = crew.map(self.nodes.iter().zip(&self.beliefs), |(node, belief), space, meter| {
            vectorised!(self.layout, self.best(node.domain, belief, space, meter)) as u32
        });
        self.keep(winners);
    }

    /// Keeps only what can be reached from the nodes in `wanted`, in the same order. Gives each old node's new number.
    pub fn keep(&mut self, wanted: impl IntoIterator<Item = u32>) -> Vec<u32> {
        let (mut kept, mut done) = (wanted.into_iter().collect::<IndexSet<u32>>(), 0);
        while let Some(&node) = kept.get_index(done) {
            kept.extend(self.nodes[node as usize].next.iter());
            done += 1;
        }
        let (kept, mut numbers) =
            (kept.into_iter().map(|node| node as usize).sorted_unstable().collect_vec(), vec![0; self.nodes.len()]);
        kept.iter().zip(0..).for_each(|(old, new)| numbers[*old] = new);
        self.nodes = kept.iter().map(|node| renumbered(&self.nodes[*node], &numbers)).collect();
        self.vectors = kept.iter().map(|node| std::mem::take(&mut self.vectors[*node])).collect();
        self.beliefs = kept.iter().map(|node| self.beliefs[*node].clone()).collect();
        numbers
    }
}

pub fn renumbered(decision: &Decision, numbers: &[u32]) -> Decision {
    Decision { next: decision.next.iter().map(|next| numbers[*next as usize]).collect(), ..*decision }
}

/// The least and the greatest change in any entry.
#[inline(always)]
fn change(old: &[f64], new: &[f64]) -> (f64, f64) {
    let (mut least, mut most) = ([f64::MAX; 4], [f64::MIN; 4]);
    let mut note = |lane: usize, change: f64| {
        least[lane] = if change < least[lane] { change } else { least[lane] };
        most[lane] = if change > most[lane] { change } else { most[lane] };
    };
    let ((old, old_rest), (new, new_rest)) = (old.as_chunks::<4>(), new.as_chunks::<4>());
    old.iter().zip(new).for_each(|(old, new)| (0..4).for_each(|lane| note(lane, new[lane] - old[lane])));
    old_rest.iter().zip(new_rest).for_each(|(old, new)| note(0, new - old));
    (least.into_iter().fold(f64::MAX, f64::min), most.into_iter().fold(f64::MIN, f64::max))
}
