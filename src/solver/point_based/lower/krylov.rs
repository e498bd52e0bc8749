//! Solves for a controller's α-vectors where plain sweeps are slow, as they are with a discount near 1.
//!
//! This is the stabilised biconjugate gradient method (van der Vorst, 1992), for α − γPα = R.

use super::Controller;
use crate::number::float::dot;
use crate::solver::point_based::crew::Crew;

type Vectors = Vec<Vec<f64>>;

fn product(left: &Vectors, right: &Vectors) -> f64 {
    left.iter().zip(right).map(|(left, right)| dot(left, right)).sum()
}

/// Sets each entry of `target` to `rule` of itself and the entry of `other`.
fn combine(target: &mut Vectors, other: &Vectors, rule: impl Fn(f64, f64) -> f64) {
    for (target, other) in target.iter_mut().zip(other) {
        target.iter_mut().zip(other).for_each(|(own, other)| *own = rule(*own, *other));
    }
}

impl Controller<'_> {
    /// Sets `image` to v − γPv.
    fn apply(&self, vectors: &Vectors, image: &mut Vectors, crew: Crew<'_>) {
        self.map_nodes(vectors, image, crew, |node, old, new| {
            let rewards = &self.layout.domains[node.domain].steps[node.action].rewards;
            new.iter_mut().zip(old).zip(rewards).for_each(|((new, old), reward)| *new = old - (*new - reward));
        });
    }

    /// Goes on until the budget's count reaches `end`, or no entry is further than `enough` from its backup. The method
    /// can go astray, so the α-vectors change only if they get nearer.
    pub(super) fn solve(&mut self, enough: f64, end: f64, crew: Crew<'_>) {
        let [mut values, mut residual, mut image, mut other] = std::array::repeat(self.vectors.clone());
        self.map_nodes(&values, &mut residual, crew, |_, old, new| {
            new.iter_mut().zip(old).for_each(|(new, old)| *new -= old)
        });
        let (shadow, mut direction) = (residual.clone(), residual.clone());
        let (mut overlap, entries) =
            (product(&shadow, &residual), values.iter().map(|vector| 8 + vector.len()).sum::<usize>());
        let mut least = overlap;
        while (crew.budget.spent() as f64) < end && !crew.is_stopped() {
            self.apply(&direction, &mut image, crew);
            let step = overlap / product(&shadow, &image);
            combine(&mut residual, &image, |residual, image| residual - step * image);
            self.apply(&residual, &mut other, crew);
            let smoothing = product(&other, &residual) / product(&other, &other).max(f64::MIN_POSITIVE);
            combine(&mut values, &direction, |value, direction| value + step * direction);
            combine(&mut values, &residual, |value, residual| value + smoothing * residual);
            combine(&mut residual, &other, |residual, other| residual - smoothing * other);
            let (size, before) =
                (product(&residual, &residual), std::mem::replace(&mut overlap, product(&shadow, &residual)));
            crew.budget.meter().charge(5 * entries);
            if size < least {
                least = size;
                self.vectors.clone_from(&values);
            }
            if !size.is_finite() || size <= least && residual.iter().flatten().all(|entry| entry.abs() <= enough) {
                return;
            }
            let carried = overlap / before * step / smoothing;
            combine(&mut direction, &image, |direction, image| direction - smoothing * image);
            combine(&mut direction, &residual, |direction, residual| residual + carried * direction);
        }
    }
}
