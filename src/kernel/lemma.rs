//! Carries bounds from one belief to others at the same stage.
//!
//! The least cost is homogeneous and never negative, and C(b + b′) ≥ C(b) + C(b′). So whatever mixture of known points
//! fits inside a belief bounds its cost.

use super::*;

/// A bound on the least cost that outlives its node.
pub type Lemma = Sealed<Known>;

#[derive(Clone)]
pub struct Known {
    stage: u64,
    pub support: u32,
    pub weights: Box<[f64]>,
    pub faint: bool,
    pub lower: f64,
    /// A plan that is exactly optimal here.
    pub plan: Option<PlanId>,
    /// Kept when solved or faint.
    pub belief: Option<Arc<Belief>>,
    record: u32,
}

impl Node<'_> {
    /// Keeps `bound`, which from now on rests on the lemma. `None` when the meter runs out before the exact belief.
    pub fn lemma(&self, bound: &mut Bound, meter: &mut Meter<'_>) -> Option<Lemma> {
        require((bound.node, bound.action) == (self.id, None), "a bound is about another belief or action");
        let (kernel, plan, lower) = (self.kernel, bound.solution.map(|(plan, _)| plan), bound.lower);
        let belief = if plan.is_some() || self.faint { Some(self.belief(meter)?.clone()) } else { None };
        let rounded = || Point::Rounded(kernel.dynamics().states(self.support).clone(), self.weights[..].into());
        let point = || belief.clone().map_or_else(rounded, Point::Exact);
        let record = kernel.recorder.lemma(self.stage.key, point, std::mem::take(&mut bound.0.term), meter.budget);
        (bound.0.lower, bound.0.term) =
            (kernel.rounding.below(lower), kernel.recorder.reference(Reference::Own(record)));
        let (support, weights, faint) = (self.support, self.weights[..].into(), self.faint);
        Some(Sealed(Known { stage: self.stage.id, support, weights, faint, lower, plan, belief, record }))
    }

    /// The sawtooth bound, without its corners: as much of one point as fits. Faint floats say too little, so there
    /// the beliefs must be equal. Lean: `cover_sound`.
    pub fn carry(&self, lemma: &Lemma, meter: &mut Meter<'_>) -> Bound {
        require((lemma.stage, lemma.support) == (self.stage.id, self.support), "a lemma is from another place");
        let fit = if self.faint || lemma.faint {
            f64::from(lemma.belief.as_ref().is_some_and(|its| self.belief(meter) == Some(its)))
        } else {
            self.weights.iter().zip(&lemma.weights).map(|(ours, its)| ours / its).fold(f64::INFINITY, f64::min)
        };
        let term = self.kernel.recorder.reference(Reference::Like(lemma.record));
        Bound::new(self.id, None, self.kernel.rounding.below(fit * lemma.lower), term)
    }

    /// Adds up any shares of points, scales the mixture until it just fits, and bounds the rest by the table.
    /// Lean: `addLemmas_sound`, `cover_sound`.
    pub fn interpolate(&self, parts: &[(&Lemma, f64)], meter: &mut Meter<'_>) -> Bound {
        let (kernel, rounding, mut mixture) = (self.kernel, self.kernel.rounding, vec![0.0; self.states.len()]);
        require(!self.faint && (1..=mixture.len()).contains(&parts.len()), "a mixture has too many or too few parts");
        for (lemma, share) in parts {
            require(lemma.stage == self.stage.id && !lemma.faint, "a lemma is from another stage");
            require((TINY..=2.0).contains(share), "a mixture has a share out of range");
            for (own, (state, weight)) in kernel.dynamics().states(lemma.support).iter().zip(&lemma.weights).enumerate()
            {
                let at = if lemma.support == self.support { Ok(own) } else { self.states.binary_search(state) };
                require(at.is_ok(), "a lemma has a state that the belief lacks");
                mixture[at.unwrap_or_default()] += share * weight;
            }
        }
        let fit = self.weights.iter().zip(&mixture).map(|(weight, used)| weight / used).fold(f64::INFINITY, f64::min);
        for (used, weight) in mixture.iter_mut().zip(&self.weights) {
            *used = (rounding.below(*weight) - rounding.above(fit * *used)).max(0.0);
        }
        let value: f64 = parts.iter().map(|(lemma, share)| share * lemma.lower).sum();
        let lower = rounding.below(fit * value + self.stage.table.least_product(self.states, &mixture).0);
        let shares = parts.iter().map(|(lemma, share)| (lemma.record, Multiplier::Share(*share)));
        Bound::new(self.id, None, lower, kernel.recorder.cover(shares, meter.budget))
    }

    /// A plan that is optimal at some beliefs is optimal at any exact mixture of them. `None` when the parts do not add
    /// up to this belief, or the meter runs out. Lean: `optimal_mixture`.
    pub fn witness(&self, parts: &[(&Lemma, UBig)], meter: &mut Meter<'_>) -> Option<Bound> {
        let (belief, plan, recorder) = (self.belief(meter)?, parts[0].0.plan?, &self.kernel.recorder);
        let is_witness = |lemma: &Lemma| (lemma.stage, lemma.support) == (self.stage.id, self.support);
        require(parts.iter().all(|(lemma, _)| is_witness(lemma) && lemma.plan == Some(plan)), "a lemma is no witness");
        let term = if let [(lemma, _)] = parts {
            (lemma.belief.as_ref()? == belief).then(|| recorder.reference(Reference::Like(lemma.record)))?
        } else {
            let (mut sums, weights) = (vec![UBig::ZERO; self.states.len()], belief.weights());
            for (lemma, times) in parts {
                sums.iter_mut().zip(lemma.belief.as_ref()?.weights()).for_each(|(sum, (_, own))| *sum += own * times);
            }
            meter.charge(sums.len() * (parts.len() + 2) * (20 + words(&sums[0]) * words(belief.total())));
            let is_multiple = sums.iter().zip(weights).all(|(sum, (_, own))| sum * &weights[0].1 == &sums[0] * own);
            let wholes = parts.iter().map(|(lemma, times)| (lemma.record, Multiplier::Whole(times.clone())));
            (is_multiple && !sums[0].is_zero()).then(|| recorder.cover(wholes, meter.budget))?
        };
        Some(self.solved(None, plan, term, meter))
    }
}
