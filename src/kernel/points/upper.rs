//! Upper bounds at every corner and point of a set, for one number of steps left.

use super::*;

/// The true bounds are `values`, plus `shift` for each unit of mass.
pub type UpperBound = Sealed<Above>;

pub struct Above {
    set: u64,
    pub steps: usize,
    pub values: Values,
    pub shift: Exact,
    /// Made from `values`.
    pub table: Table,
    /// The longest mixture that the table rests on.
    parts: usize,
}

impl UpperBound {
    fn new(set: &PointSet<'_>, steps: usize, values: Values, mixtures: &impl Mixtures) -> Self {
        let (layout, mut table) = (&set.layout, Table::new(set.layout.discount));
        let sizes = (values.corners.len(), values.points.len());
        require(sizes == (layout.levels.len() * layout.states(), set.points.len()), "a guess has the wrong length");
        let counted = Counted(mixtures, Default::default());
        layout.vectorised(
            #[inline(always)]
            || table.refresh(set, &values, &counted),
        );
        Sealed(Above { set: set.id, steps, values, shift: Exact::ZERO, table, parts: counted.1.get() })
    }

    /// With no steps left. The `mixtures` of the corners go into the table.
    pub fn at_the_end(set: &PointSet<'_>, mixtures: &impl Mixtures) -> Self {
        let (layout, mut seen) = (&set.layout, Vec::new());
        let margin = allowance(layout, 0, [1.0].iter());
        let best =
            |value: &dyn Fn(&[f64]) -> f64| layout.terminal.iter().map(|gains| value(gains)).fold(f64::MIN, f64::max);
        let corners = (0..layout.states()).map(|state| best(&|gains| gains[state]) + margin).collect_vec();
        let mut at_branch = |point: &Point, branch| {
            layout.observe(branch, &point.weights, &mut seen);
            best(&|gains| {
                seen.iter().zip(&layout.domains[branch.domain].states).map(|(w, s)| w * gains[*s as usize]).sum()
            })
        };
        let at_point = |point: &Point| {
            let branches =
                layout.domains[point.domain].branches.iter().filter(|_| !layout.model.terminal_gains().is_empty());
            branches.map(|branch| at_branch(point, branch)).sum::<f64>() + margin
        };
        let values =
            Values { corners: corners.repeat(layout.levels.len()), points: set.points.iter().map(at_point).collect() };
        Self::new(set, 0, values, mixtures)
    }

    /// The values with one step more, rounded up. `None` when the meter runs out. Lean: `upperStep_sound`.
    #[inline(always)]
    fn back_up(&self, set: &PointSet<'_>, mixtures: &impl Mixtures, meter: &mut Meter<'_>) -> Option<Values> {
        let (layout, mixtures, mut belief) = (&set.layout, Counted(mixtures, self.parts.into()), Vec::new());
        require(self.set == set.id, "a bound is from another set");
        let mut values = Values { corners: self.table.corners.clone(), points: Vec::new() };
        for (at, point) in set.points.iter().enumerate() {
            let mut sum = 0.0;
            for (branch, onward) in layout.domains[point.domain].branches.iter().enumerate() {
                layout.observe(onward, &point.weights, &mut belief);
                let (mut best, mut ticks) = (f64::MIN, 0);
                for action in 0..layout.everywhere.len() {
                    let tabled = self.table.action((onward.domain, &belief), action, None);
                    // A mixture can only lower a bound, so it matters only for one that is the greatest so far.
                    if let Some(mixture) = mixtures.get(at, branch, action).filter(|_| tabled > best) {
                        let saving = self.table.saving(point, (branch, action), mixture);
                        best = best.max(self.table.action((onward.domain, &belief), action, Some(saving)));
                        ticks += 20 + mixture.points.len() + belief.len() / 2;
                    } else {
                        best = best.max(tabled);
                    }
                }
                sum += best;
                meter.spend(ticks + (1 + layout.everywhere.len()) * (5 + belief.len() / 4))?;
            }
            values.points.push(sum);
        }
        let margin = allowance(layout, mixtures.1.get(), self.values.corners.iter().chain(&self.values.points));
        values.corners.iter_mut().chain(&mut values.points).for_each(|value| *value += margin);
        Some(values)
    }

    /// With one step more. `None` when the meter runs out.
    pub fn step(&self, set: &PointSet<'_>, mixtures: &impl Mixtures, meter: &mut Meter<'_>) -> Option<Self> {
        require(self.shift.is_zero() && self.steps != FOREVER, "no step follows a leap");
        let values = set.layout.vectorised(
            #[inline(always)]
            || self.back_up(set, mixtures, meter),
        )?;
        Some(Self::new(set, self.steps + 1, values, mixtures))
    }

    /// Makes any guess a true bound with `steps` left. `None` when the meter runs out.
    pub fn leap(
        set: &PointSet<'_>,
        guess: Values,
        steps: usize,
        mixtures: &impl Mixtures,
        meter: &mut Meter<'_>,
    ) -> Option<Self> {
        let guess = Self::new(set, steps, guess, mixtures);
        let margin = allowance(&set.layout, 0, guess.values.corners.iter().chain(&guess.values.points));
        let above = |other: &Values| {
            excess(&other.corners, &guess.values.corners).max(excess(&other.points, &guess.values.points))
        };
        let drift = above(&set.layout.vectorised(
            #[inline(always)]
            || guess.back_up(set, mixtures, meter),
        )?);
        let start = if steps == FOREVER { 0.0 } else { above(&Self::at_the_end(set, mixtures).values) + margin };
        Some(Sealed(Above { shift: leap(set.layout.model, drift, start, steps), ..guess.0 }))
    }

    /// Bounds the gain of an action at an exact belief, with one step more.
    pub fn gain(&self, set: &PointSet<'_>, root: &Point, action: usize, mixture: Option<&Mixture>) -> Exact {
        require((self.set, root.set) == (set.id, set.id) && action < set.layout.everywhere.len(), "another set");
        let saving = mixture.map(|mixture| self.table.saving(root, (0, action), mixture));
        let parts = self.parts.max(mixture.map_or(0, |mixture| mixture.points.len()));
        let margin = allowance(&set.layout, parts, self.values.corners.iter().chain(&self.values.points));
        let gain = exact_float(self.table.action((root.domain, &root.weights), action, saving) + margin);
        in_model_units(&set.layout, gain + set.layout.model.exact_discount() * &self.shift)
    }

    pub fn answer(&self, set: &PointSet<'_>, root: &Point, action: usize, mixture: Option<&Mixture>) -> Answer {
        let most = self.gain(set, root, action, mixture);
        answer(set, root, (self.steps, action), |gain| gain.upper = most.min(gain.upper.clone()))
    }
}

/// Notes the longest mixture that it has given out.
struct Counted<'a, M>(&'a M, std::cell::Cell<usize>);

impl<M: Mixtures> Mixtures for Counted<'_, M> {
    #[inline(always)]
    fn get(&self, point: usize, branch: usize, action: usize) -> Option<&Mixture> {
        self.0.get(point, branch, action).inspect(|mixture| self.1.update(|most| most.max(mixture.points.len())))
    }
}
