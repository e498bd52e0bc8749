//! Everything that the search learns about one model, shared by all threads and kept from one question to the next.

pub mod columns;
pub mod cones;
pub mod face;
pub mod gains;
mod informed;
mod library;
pub mod losses;
pub mod memo;
pub mod plan;
pub mod stage;
pub mod table;
pub mod view;

use std::hash::BuildHasherDefault;
use std::sync::{Arc, OnceLock};

use dashu_base::BitTest;
use face::{Face, FaceId};
use hashbrown::HashMap;
use informed::FloatModel;
use losses::Losses;
use parking_lot::Mutex;
use plan::Plan;
use stage::{Stage, StageId};
use view::View;

use super::budget::Meter;
use super::float::Rounding;
use super::lanes::Vectors;
use super::term::Records;
use crate::model::{Integers, Model};
use crate::number::words;

/// Unseeded, so that nothing about a run depends on chance.
const HASHER: BuildHasherDefault<rustc_hash::FxHasher> = BuildHasherDefault::new();

/// Longer common denominators are found only when an exact value needs them.
const MOST_EAGER_BITS: usize = 4096;

pub struct Store<'m> {
    pub model: &'m Model,
    /// The longest horizon that the losses and the error bounds allow for.
    pub horizon: usize,
    pub floats: FloatModel,
    pub rounding: Rounding,
    pub losses: Losses,
    pub simd: pulp::Arch,
    /// Present when a certificate is wanted.
    pub records: Option<Records>,
    integers: OnceLock<Integers>,
    stages: Vec<Stage>,
    stage_ids: HashMap<(usize, usize), StageId>,
    /// By steps left, from 1. Blindness makes no difference to them.
    repeats: Vec<Arc<Vectors>>,
    faces: boxcar::Vec<Face>,
    face_ids: Mutex<HashMap<Arc<[u32]>, FaceId>>,
    views: boxcar::Vec<View>,
    plans: boxcar::Vec<Plan>,
}

impl<'m> Store<'m> {
    /// `None` when the meter runs out.
    pub fn new(model: &'m Model, horizon: usize, recording: bool, meter: &mut Meter<'_>) -> Option<Self> {
        let floats = FloatModel::new(model);
        meter.hold(floats.bytes());
        let integers = find_integers(model, MOST_EAGER_BITS, meter);
        let losses = Losses::new(model, horizon, integers.as_ref(), meter)?;
        Some(Self {
            model,
            horizon,
            floats,
            rounding: Rounding::new(model.states().count(), model.observations().count(), horizon),
            stages: vec![Stage::end(losses.at(0))],
            stage_ids: HashMap::from([((0, 0), StageId::END)]),
            losses,
            simd: pulp::Arch::new(),
            records: recording.then(Records::default),
            integers: integers.map_or_else(OnceLock::new, OnceLock::from),
            repeats: Vec::new(),
            faces: boxcar::Vec::new(),
            face_ids: Mutex::default(),
            views: boxcar::Vec::new(),
            plans: boxcar::Vec::new(),
        })
    }

    pub fn actions(&self) -> usize {
        self.model.actions().count()
    }

    /// `None` when the meter runs out.
    pub fn integers(&self, meter: &mut Meter<'_>) -> Option<&Integers> {
        self.integers.get().or_else(|| {
            let integers = find_integers(self.model, usize::MAX, meter)?;
            Some(self.integers.get_or_init(|| integers))
        })
    }
}

/// `None` when the meter runs out, or a denominator would have more than `most_bits`.
fn find_integers(model: &Model, most_bits: usize, meter: &mut Meter<'_>) -> Option<Integers> {
    let integers = Integers::new(model, |common| {
        meter.charge(40 * words(common));
        (common.bit_len() <= most_bits && !meter.exhausted()).ok_or(())
    });
    integers.ok()
}

/// Runs one level of a recursion whose depth grows with the horizon, moving to the heap before the stack runs out.
#[inline(always)]
pub fn grow_stack<R>(level: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}
