//! Lower bounds from the nodes of a controller, for one number of steps left.

use super::*;
use crate::policy::Decision;

/// Some policy gains at least each of `vectors`, less `shift`, in every state of its domain.
pub type LowerBound = Sealed<Below>;

pub struct Below {
    set: u64,
    pub steps: usize,
    pub vectors: Vec<Vec<f64>>,
    domains: Vec<usize>,
    shift: Exact,
    margin: f64,
}

impl LowerBound {
    fn new(set: &PointSet<'_>, steps: usize, nodes: &[Decision], vectors: Vec<Vec<f64>>) -> Self {
        let (domains, margin) =
            (nodes.iter().map(|node| node.domain).collect(), allowance(&set.layout, 0, vectors.iter().flatten()));
        Sealed(Below { set: set.id, steps, vectors, domains, shift: Exact::ZERO, margin })
    }

    /// With no steps left, each node has the terminal vector that `ends` gives it.
    pub fn at_the_end(set: &PointSet<'_>, nodes: &[Decision], ends: &[usize]) -> Self {
        let (layout, margin) = (&set.layout, allowance(&set.layout, 0, [1.0].iter()));
        let vector = |(node, end): (&Decision, &usize)| {
            layout.domains[node.domain]
                .states
                .iter()
                .map(|state| layout.terminal[*end][*state as usize] - margin)
                .collect()
        };
        Self::new(set, 0, nodes, nodes.iter().zip_eq(ends).map(vector).collect())
    }

    /// The α-vectors of `nodes` with one step more, rounded down. Lean: `lowerStep_sound`.
    fn back_up(&self, set: &PointSet<'_>, nodes: &[Decision], meter: &mut Meter<'_>) -> Option<Vec<Vec<f64>>> {
        let (layout, mut sums, mut vectors) = (&set.layout, Vec::new(), vec![Vec::new(); nodes.len()]);
        require(self.set == set.id, "a bound is from another set");
        for (node, vector) in nodes.iter().zip(&mut vectors) {
            let branches = &layout.domains[layout.domains[node.domain].steps[node.action].next].branches;
            let fits = branches
                .iter()
                .map(|branch| branch.domain)
                .eq(node.next.iter().map(|next| self.domains[*next as usize]));
            require(fits, "a node's successor is on another domain");
            layout.vectorised(
                #[inline(always)]
                || node.back_up((layout, layout.discount), &self.vectors, &mut sums, vector),
            );
            vector.iter_mut().for_each(|gain| *gain -= self.margin);
            meter.spend(node.ticks(layout) + 100)?;
        }
        Some(vectors)
    }

    /// With one step more, at which the nodes are `nodes`. `None` when the meter runs out.
    pub fn step(&self, set: &PointSet<'_>, nodes: &[Decision], meter: &mut Meter<'_>) -> Option<Self> {
        require(self.shift.is_zero() && self.steps != FOREVER, "no step follows a leap");
        Some(Self::new(set, self.steps + 1, nodes, self.back_up(set, nodes, meter)?))
    }

    /// Makes any guess a true bound with `steps` left. `None` when the meter runs out.
    pub fn leap(
        set: &PointSet<'_>,
        nodes: &[Decision],
        guess: Vec<Vec<f64>>,
        steps: usize,
        meter: &mut Meter<'_>,
    ) -> Option<Self> {
        let guess = Self::new(set, steps, nodes, guess);
        let above = |other: &[Vec<f64>]| {
            guess.vectors.iter().zip_eq(other).map(|(own, its)| excess(own, its)).fold(f64::MIN, f64::max)
        };
        let start = above(&Self::at_the_end(set, nodes, &vec![0; nodes.len()]).vectors) + guess.margin;
        let drift = above(&guess.back_up(set, nodes, meter)?);
        Some(Sealed(Below { shift: leap(set.layout.model, drift, start, steps), ..guess.0 }))
    }

    /// Bounds the gain of the `first` decision at an exact belief, with one step more. `None` when the meter runs out.
    pub fn answer(&self, set: &PointSet<'_>, root: &Point, first: &Decision, meter: &mut Meter<'_>) -> Option<Answer> {
        require((root.set, root.domain) == (set.id, first.domain), "a decision is for another domain");
        let gain = dot(&root.weights, &self.back_up(set, std::slice::from_ref(first), meter)?[0]) - self.margin;
        let least = in_model_units(&set.layout, exact_float(gain) - set.layout.model.exact_discount() * &self.shift);
        Some(answer(set, root, (self.steps, first.action), |gain| gain.lower = least.max(gain.lower.clone())))
    }
}
