//! The only code that can make a bound, or call a value exact. docs/kernel.md lists its rules.
//!
//! What it proves comes [`Sealed`], and says which belief and stage it is about. A search may call any rule with any
//! arguments, in any order. The rule then proves something true, or refuses.
//!
//! Bounds are on *costs*: shortfalls from a ceiling, which are never negative (`costs.rs`). "Lean:" names the lemma in
//! proofs/ that justifies a rule.

mod answer;
mod bellman;
mod costs;
mod dominance;
mod graph;
mod lemma;
mod node;
mod plan;
pub mod points;
mod range;
mod rounding;
mod stage;

use std::sync::{Arc, OnceLock};

pub use answer::{Answer, Root};
pub use bellman::{Backup, Choice};
use costs::{Costs, scaled};
use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::UBig;
pub use dominance::Linear;
pub use graph::Graph;
use itertools::Itertools;
pub use lemma::Lemma;
pub use node::{Bound, Node};
use node::{Claim, fresh_ids};
pub use range::{Range, extrapolate};
pub use rounding::Rounding;
pub use stage::Stage;

use crate::budget::{Meter, TICKS_PER_CHECK, grow_stack};
use crate::dynamics::{Dynamics, Outcome};
use crate::model::{Action, Belief, Index, Integers, MdpValues, Model, State};
use crate::number::float::{TINY, dot, exact_float, in_proportion, lesser, raised, ratio, rounded, scaled_ratio};
use crate::number::lanes::{Lanes, Vectors, WIDTH, add_scaled, least};
use crate::number::{Exact, Value, gcd_ticks, words};
use crate::policy::{BeliefGraph, Plan, PlanId, Plans, StageKey, Valuation, after, weigh};
use crate::proof::{Multiplier, Point, Recorder, Reference, Term};

/// A value that anyone may read, and only the kernel may make or change.
#[derive(Clone)]
pub struct Sealed<T>(T);

impl<T> std::ops::Deref for Sealed<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

/// Refuses a step that no rule allows. The solver reports that as an internal error.
#[inline(always)]
fn require(is_allowed: bool, otherwise: &'static str) {
    if !is_allowed {
        refuse(otherwise);
    }
}

#[cold]
fn refuse(reason: &'static str) -> ! {
    std::panic::resume_unwind(Box::new(reason))
}

/// One model in floats, up to a horizon, with the tables and plans that have been made for it.
pub type Kernel<'m> = Sealed<Parts<'m>>;

pub struct Parts<'m> {
    pub model: &'m Model,
    pub costs: Costs,
    pub rounding: Rounding,
    pub simd: pulp::Arch,
    pub recorder: Recorder,
    pub plans: Plans<'m, plan::AlphaVector>,
    /// Each comes later here than the stage after it in time.
    pub stages: Vec<Stage>,
    pub positions: hashbrown::HashMap<StageKey, usize>,
}

impl<'m> Kernel<'m> {
    /// With `shaped` costs the ceiling is the MDP bound. `None` when the meter runs out while shaping them.
    pub fn new(model: &'m Model, horizon: usize, shaped: bool, recorder: Recorder, meter: &mut Meter) -> Option<Self> {
        let (plans, mut costs) = (Plans::new(Dynamics::new(model, meter)), Costs::flat(model, horizon));
        if shaped {
            costs.shape(model, plans.integers(meter)?, meter)?;
        }
        let (stages, positions) = (vec![Stage::new((0, 0), 0, costs.at(0).clone())], [((0, 0), 0)].into());
        let (rounding, simd) = (Rounding::new(model, horizon), pulp::Arch::new());
        Some(Sealed(Parts { model, costs, rounding, simd, recorder, plans, stages, positions }))
    }

    pub fn dynamics(&self) -> &Dynamics<'m> {
        &self.plans.dynamics
    }
}
