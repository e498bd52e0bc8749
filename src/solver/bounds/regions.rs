//! Witness regions: solved beliefs, grouped by the plan that is optimal at them.

use std::sync::Arc;

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use super::alpha_set::AlphaSet;
use crate::budget::Meter;
use crate::kernel::{Kernel, Lemma};
use crate::number::lanes::Vectors;
use crate::policy::PlanId;

#[derive(Default)]
pub struct Region {
    pub witnesses: Vec<Arc<Lemma>>,
    /// Their floats, together so that trying a region reads little memory.
    pub points: Vectors,
    /// For each state, the least and the most weight that a witness gives it.
    pub spans: Vec<(f64, f64)>,
}

#[derive(Default)]
pub struct Regions {
    regions: Vec<Region>,
    plans: AlphaSet,
    places: HashMap<PlanId, Place, FxBuildHasher>,
}

enum Place {
    /// Most plans are optimal at only one belief, and get no region.
    Alone(Arc<Lemma>),
    Region(usize),
}

impl Regions {
    /// The region whose plan is best at `weights`, and that plan.
    pub fn best(&self, weights: &[f64], simd: pulp::Arch, meter: &mut Meter<'_>) -> Option<(&Region, PlanId)> {
        let (_, position) = simd.dispatch(
            #[inline(always)]
            || self.plans.best(weights, meter),
        );
        Some((self.regions.get(position)?, self.plans.plans[position]))
    }

    pub fn of(&self, plan: PlanId) -> Option<&Region> {
        if let Place::Region(position) = self.places.get(&plan)? { self.regions.get(*position) } else { None }
    }

    /// Adds a witness of `plan`. The plan gets a region at its second witness, or at its first if `is_eager`.
    pub fn insert(
        &mut self,
        plan: PlanId,
        witness: Arc<Lemma>,
        is_eager: bool,
        kernel: &Kernel<'_>,
        meter: &mut Meter<'_>,
    ) {
        let mut region = Region::default();
        match self.places.get(&plan) {
            Some(Place::Region(position)) => return self.regions[*position].push(witness, meter),
            Some(Place::Alone(first)) => region.push(first.clone(), meter),
            None if is_eager => (),
            None => return drop(self.places.insert(plan, Place::Alone(witness))),
        }
        region.push(witness, meter);
        self.places.insert(plan, Place::Region(self.regions.len()));
        self.plans.put(plan, kernel.alpha_vector(plan, meter), usize::MAX, meter);
        self.regions.push(region);
    }
}

impl Region {
    fn push(&mut self, witness: Arc<Lemma>, meter: &mut Meter<'_>) {
        let before = size_of_val(&*self.points.lanes);
        self.points.put(self.witnesses.len(), &witness.weights);
        meter.hold(size_of_val(&*self.points.lanes) - before + size_of::<Self>() / 2);
        self.spans.resize(witness.weights.len(), (f64::INFINITY, 0.0));
        for ((least, most), weight) in self.spans.iter_mut().zip(&witness.weights) {
            (*least, *most) = (least.min(*weight), most.max(*weight));
        }
        self.witnesses.push(witness);
    }
}
