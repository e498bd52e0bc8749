//! The solved beliefs of a view, grouped by the plan that is optimal at them.

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use super::plan::PlanId;
use crate::solver::budget::Meter;
use crate::solver::lanes::{Vectors, WIDTH};

/// A plan, and the memo's entries at which it is proved optimal.
pub struct Cone {
    pub plan: PlanId,
    pub members: Vec<u32>,
    /// The members' floats, together so that trying a cone reads little memory.
    pub points: Vectors,
    /// For each state, the least and the most weight that a member gives it.
    pub spans: Box<[(f64, f64)]>,
}

#[derive(Default)]
pub struct Cones {
    cones: Vec<Cone>,
    /// Those of each cone's plan.
    losses: Vectors,
    places: HashMap<PlanId, Place, FxBuildHasher>,
}

#[derive(Clone, Copy)]
enum Place {
    /// Most plans are optimal at only one entry, and get no cone.
    Alone(u32),
    Cone(u32),
}

impl Cones {
    pub fn is_empty(&self) -> bool {
        self.cones.is_empty()
    }

    /// The cone whose plan is best at `weights`, and its loss there.
    pub fn best(&self, weights: &[f64], simd: pulp::Arch, meter: &mut Meter<'_>) -> Option<(&Cone, f64)> {
        meter.charge(20 + self.losses.blocks() * weights.len() / 2);
        let (loss, position) = simd.dispatch(
            #[inline(always)]
            || self.losses.least_dense_product(weights),
        );
        Some((self.cones.get(position)?, loss))
    }

    /// Notes that `plan` is optimal at the entry `member`, and returns the bytes added.
    ///
    /// The plan gets a cone at its second entry, or its first if `is_eager`. Then `losses` gives its vector.
    pub fn insert<'p, 'l>(
        &mut self,
        (plan, member): (PlanId, u32),
        point_of: impl Fn(u32) -> &'p [f64],
        is_eager: bool,
        losses: impl FnOnce() -> &'l [f64],
    ) -> usize {
        let first = match self.places.get(&plan).copied() {
            Some(Place::Cone(position)) => return self.cones[position as usize].push(member, point_of(member)),
            Some(Place::Alone(first)) => Some(first),
            None if is_eager => None,
            None => {
                self.places.insert(plan, Place::Alone(member));
                return 0;
            }
        };
        let spans = vec![(f64::INFINITY, 0.0); point_of(member).len()].into();
        let mut cone = Cone { plan, members: Vec::new(), points: Vectors::default(), spans };
        let bytes: usize = first.into_iter().chain([member]).map(|member| cone.push(member, point_of(member))).sum();
        self.places.insert(plan, Place::Cone(self.cones.len() as u32));
        self.losses.put(self.cones.len(), losses());
        self.cones.push(cone);
        bytes + size_of::<Cone>()
    }
}

impl Cone {
    /// Returns the bytes added.
    fn push(&mut self, member: u32, point: &[f64]) -> usize {
        let is_new_block = self.members.len().is_multiple_of(WIDTH);
        self.points.put(self.members.len(), point);
        self.members.push(member);
        for ((least, most), weight) in self.spans.iter_mut().zip(point) {
            (*least, *most) = (least.min(*weight), most.max(*weight));
        }
        if is_new_block { WIDTH * size_of_val(point) } else { 0 }
    }
}
