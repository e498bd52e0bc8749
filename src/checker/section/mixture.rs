//! Reads a mixture, and checks that it fits under the prediction.

use dashu_base::DivRem;
use dashu_int::IBig;

use super::super::Fault::{Malformed, Unproved};
use super::super::text::{self, Fields, position};
use super::super::vector::{Vector, find, mass, weights, width};
use super::super::{Result, Room};
use super::level::{self, Level};
use super::upper::Upper;

/// Invariant: its points are at the level after, and leave a non-negative rest of every outcome that they cover.
pub(super) struct Mixture {
    /// (point, multiplier), from all the legs and in no order.
    pub parts: Vec<(usize, IBig)>,
    pub denominator: IBig,
    pub paid: usize,
}

/// The most that a leg may have at a state, for each unit of the weight of its tag: `whole` + `above` / `below`.
struct Limit {
    whole: IBig,
    above: IBig,
    below: IBig,
}

impl Limit {
    fn allows(&self, total: IBig, weight: &IBig) -> bool {
        // The whole part is short, and nearly always decides.
        let over = total - &self.whole * weight;
        over <= IBig::ZERO || over * &self.below <= &self.above * weight
    }
}

impl Upper<'_> {
    /// Reads the mixture for `action` at `level`, at the belief `vector` / `unit`.
    pub(super) fn mixture(
        &mut self,
        line: &mut Fields,
        (level, action): (Level, usize),
        (vector, unit): (&Vector, &IBig),
        room: &mut Room,
    ) -> Result<Mixture> {
        let (model, before) = (self.setting.model, room.0);
        let denominator = text::positive(line.next()?)?;
        room.spend(1, size_of::<Mixture>() + width([&denominator]))?;
        let (mut parts, mut last_tag, mut limits) = (Vec::new(), None, Vec::new());
        while !line.is_empty() {
            let (tag, leg) = line.next()?.split_once(':').ok_or_else(|| Malformed.because("expected `tag:points`"))?;
            let tag = (tag != "-").then(|| position(tag, model.observations, "observation")).transpose()?;
            Unproved.unless(tag.is_none() || level == Some(0), "a leg cannot depend on an observation that is lost")?;
            match last_tag.replace(tag) {
                Some(None) => return Err(Malformed.because("the tag `-` must be the only leg")),
                Some(last) => Malformed.unless(last < tag, "tags must be increasing observations")?,
                None => limits = self.limits(vector, unit, action, &denominator, tag.is_some(), *room)?,
            }

            let sensor = (tag.is_none() && level == Some(0)).then_some(self.sensors[action]);
            for part in leg.split(',') {
                self.setting.go_on()?;
                let (index, multiplier) = part.split_once('*').unwrap_or((part, "1"));
                let (index, multiplier) = (position(index, self.points.len(), "point")?, text::positive(multiplier)?);
                let point = &self.points[index];
                Unproved.unless(point.level == level::after(level), "a leg's point is not at the level after")?;
                Unproved.unless(point.sensor == sensor, "a leg's point has the wrong sensor")?;
                room.spend(1, width([&multiplier]))?;
                Room(room.0).spend(model.states, width([&multiplier]) + width([&point.mass]))?;
                point.weights.iter().for_each(|(state, weight)| self.by_state.at(*state).add(weight, &multiplier));
                parts.push((index, multiplier));
            }
            for (state, mut total) in self.by_state.drain() {
                let weight =
                    tag.map_or(Some(const { &IBig::ONE }), |seen| find(&model.emissions.rows[action][state], seen));
                if !find(&limits, state).zip(weight).is_some_and(|(limit, weight)| limit.allows(total.take(), weight)) {
                    return Err(Unproved.because(format!("the mixture does not fit at state {state}")));
                }
            }
        }
        parts.shrink_to_fit();
        Ok(Mixture { parts, denominator, paid: before - room.0 })
    }

    /// The prediction from `vector` / `unit`, times `denominator`. If it is `observed`, over the mass of each Z row.
    fn limits(
        &mut self,
        vector: &Vector,
        unit: &IBig,
        action: usize,
        denominator: &IBig,
        observed: bool,
        mut room: Room,
    ) -> Result<Vec<(usize, Limit)>> {
        let model = self.setting.model;
        let unit = unit * &model.transitions.denominator;
        let bytes =
            width(weights(vector)) + width([&unit]) + width([denominator]) + width([&model.emissions.denominator]);
        let predicted = model.predict(vector, action, &mut self.by_state, bytes, &mut room)?;
        let limit = |(state, weight): (usize, IBig)| {
            let below = if observed { mass(&model.emissions.rows[action][state]) * &unit } else { unit.clone() };
            let (whole, above) = (weight * denominator).div_rem(&below);
            (state, Limit { whole, above, below })
        };
        Ok(predicted.into_iter().map(limit).collect())
    }
}
