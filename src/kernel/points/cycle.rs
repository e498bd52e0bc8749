//! Exact values at an infinite horizon, where the beliefs of an optimal policy keep coming back.

use super::*;
use crate::model::Observation;

/// An exact belief, with a mixture for some of its actions.
pub struct Vertex {
    pub point: Point,
    pub mixtures: Vec<Option<Arc<Mixture>>>,
}

/// The outcomes of an action at a level: the observation unless it is lost, its chance, and the belief after it.
pub fn successors(
    model: &Model,
    (belief, level): (&Belief, usize),
    action: usize,
) -> Vec<(Option<Observation>, Exact, Belief)> {
    if level > 0 {
        return vec![(None, Exact::ONE, model.predict(belief, Action::new(action)))];
    }
    model
        .successors(belief, Action::new(action))
        .into_iter()
        .map(|(seen, chance, next)| (Some(seen), chance, next))
        .collect()
}

/// The exact gain of `action` at `root`, if `values` are the optimal ones at the `vertices` and it leads only to those.
///
/// They are optimal if, at each vertex, some action that stays among the vertices backs up to exactly its value, and
/// every action either backs up to no more or is bounded by no more. Lean: `closed_beliefs_sound`.
pub fn optimal_on_cycle(
    (set, upper): (&PointSet<'_>, &UpperBound),
    (vertices, values): (&[Vertex], &[Exact]),
    (root, action): (&Point, usize),
    meter: &mut Meter<'_>,
) -> Option<Answer> {
    let (model, place) = (set.layout.model, |point: &Point| set.layout.domains[point.domain].level);
    require(upper.steps == FOREVER && root.set == set.id, "a bound is for another horizon");
    let keys = vertices.iter().map(|vertex| (&**vertex.point.belief(), place(&vertex.point)));
    let known: hashbrown::HashMap<_, _> = keys.zip_eq(values).collect();
    require(known.len() == vertices.len(), "a belief comes twice");
    let mut back_up = |point: &Point, action: usize| {
        let mut later = Exact::ZERO;
        for (_, chance, next) in successors(model, (point.belief(), place(point)), action) {
            later += chance * *known.get(&(&next, level_after(place(point))))?;
            meter.spend(1000 + 200 * next.weights().len() + 4 * gcd_ticks(later.denominator()))?;
        }
        Some(model.mean_gain(point.belief(), Action::new(action)) + model.exact_discount() * later)
    };
    for (Vertex { point, mixtures }, value) in vertices.iter().zip(values) {
        let is_open = |action: &usize| upper.gain(set, point, *action, mixtures[*action].as_deref()) >= *value;
        let gains = (0..model.actions().count()).filter(is_open).map(|action| back_up(point, action));
        (gains.collect::<Option<Vec<_>>>()?.iter().max()? == value).then_some(())?;
    }
    let exact = back_up(root, action)?;
    Some(answer(set, root, (FOREVER, action), |gain| *gain = Value::point(exact)))
}
