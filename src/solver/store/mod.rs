//! Everything that the search learns about one model, shared by all threads and kept from one question to the next.

mod linear;

use std::hash::BuildHasher;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use dashu_base::BitTest;
use hashbrown::{HashMap, HashTable};
use itertools::Itertools;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use super::bounds::alpha_set::SharedAlphaSet;
use super::bounds::transposition::Table;
use super::config::{Config, Technique};
use crate::budget::Meter;
use crate::kernel::{Kernel, Linear};
use crate::model::{Integers, Model};
use crate::number::lanes::Vectors;
use crate::number::words;
use crate::policy::{PlanId, StageKey, after};
use crate::proof::Recorder;

pub struct Store<'m> {
    pub kernel: Kernel<'m>,
    pub config: Config,
    /// One for each of the kernel's stages.
    pub stages: Vec<StageNotes>,
    /// By steps left: the plans that repeat each action, and their α-vectors. The plans' ids are consecutive.
    pub blind_policies: Vec<(PlanId, Vectors)>,
    /// The ticks that failed widenings have lost on this question.
    pub wasted: AtomicU64,
    /// The fewest steps left at which a search has been heavy.
    pub heavy_steps: AtomicUsize,
    /// Whether the search is running in a pool of threads.
    pub is_parallel: bool,
    /// Whether a limit cut a table short.
    has_weak_table: bool,
    views: boxcar::Vec<View>,
}

#[derive(Default)]
pub struct StageNotes {
    /// Σ γ^t over the steps left.
    pub discounted_steps: f64,
    /// Whether the exact search has finished a belief here.
    pub has_solution: AtomicBool,
    /// By support. Boxed, since threads write there while they read the rest.
    views: Box<Mutex<HashMap<u32, u32, FxBuildHasher>>>,
}

/// What has been learnt about one support at one stage.
#[derive(Default)]
pub struct View {
    pub stage: usize,
    pub support: u32,
    pub alpha_set: SharedAlphaSet,
    pub table: Table,
    pub parts: OnceLock<Box<Partition>>,
    moves: Box<[Move]>,
    /// The action whose linear plan outdoes every other.
    dominant: OnceLock<Option<u32>>,
    plans: Mutex<HashTable<PlanId>>,
}

/// For the information relaxation: each part's view, and the positions of its states.
pub type Partition = (Vec<u32>, Vec<Vec<usize>>);

/// What is known about one action on a view.
#[derive(Default)]
struct Move {
    children: OnceLock<Box<[u32]>>,
    linear: OnceLock<Option<Box<Linear>>>,
    /// The same, with the actions that it outdoes.
    outdoing: OnceLock<Box<Linear>>,
}

impl<'m> Store<'m> {
    /// A store with flat costs and no tables, which is never refused.
    pub fn bare(model: &'m Model, horizon: usize, config: &Config, recording: bool, meter: &mut Meter<'_>) -> Self {
        let config = config.clone().without(Technique::ShapedCosts);
        Self::new(model, horizon, &config, recording, meter).expect("only shaping can be cut short")
    }

    /// `None` when the meter runs out.
    pub fn new(
        model: &'m Model,
        horizon: usize,
        config: &Config,
        recording: bool,
        meter: &mut Meter<'_>,
    ) -> Option<Self> {
        let shaped = config.uses(Technique::ShapedCosts) && is_worth_shaping(model, horizon, config);
        Some(Self {
            kernel: Kernel::new(model, horizon, shaped, Recorder { is_on: recording, ..Recorder::default() }, meter)?,
            config: config.clone(),
            stages: vec![StageNotes { has_solution: true.into(), ..StageNotes::default() }],
            blind_policies: Vec::new(),
            wasted: AtomicU64::new(0),
            heavy_steps: AtomicUsize::new(usize::MAX),
            is_parallel: false,
            has_weak_table: false,
            views: boxcar::Vec::new(),
        })
    }

    /// Opens a stage and all that follow it. `None` when a limit stops that.
    pub fn open(&mut self, top: StageKey, meter: &mut Meter<'_>) -> Option<()> {
        let keys = std::iter::successors(Some(top), |key| (key.0 > 0).then(|| after(*key)));
        let missing = keys.take_while(|key| !self.kernel.positions.contains_key(key)).collect_vec();
        meter.budget.fits(2 * missing.len() * size_of_val(&*self.kernel.costs.at(1).lanes)).then_some(())?;
        for key in missing.into_iter().rev() {
            let later = self.stages[self.kernel.positions[&after(key)]].discounted_steps;
            let discounted_steps = 1.0 + self.kernel.dynamics().discount * later;
            self.stages.push(StageNotes { discounted_steps, ..StageNotes::default() });
            self.kernel.open(key, meter);
            while self.blind_policies.len() <= key.0 {
                self.add_blind_policies(meter);
            }
            self.has_weak_table = meter.exhausted();
            meter.spend(0)?;
        }
        Some(())
    }

    /// Whether it can go on to a question with this horizon.
    pub fn serves(&self, horizon: usize, recording: bool) -> bool {
        horizon <= self.kernel.costs.horizon && recording == self.kernel.recorder.is_on && !self.has_weak_table
    }

    /// The blind-policy bound, with one step more than so far.
    fn add_blind_policies(&mut self, meter: &mut Meter<'_>) {
        let (kernel, steps) = (&self.kernel, self.blind_policies.len());
        let everywhere = self.full_support(meter);
        let plan = |action: u32| {
            let next =
                self.blind_policies.last().map(|(first, _)| PlanId(first.0 + if steps > 1 { action } else { 0 }));
            let plan = kernel.plans.add((steps, steps), everywhere, action as usize, next.as_slice(), meter);
            (plan, kernel.alpha_vector(plan, meter))
        };
        let plans = (0..if steps > 0 { kernel.model.actions().count() as u32 } else { 1 }).map(plan).collect_vec();
        let vectors = Vectors::new(plans.len(), plans[0].1.len(), |action, state| plans[action].1[state]);
        meter.hold(size_of_val(&*vectors.lanes));
        self.blind_policies.push((plans[0].0, vectors));
    }

    pub fn full_support(&self, meter: &mut Meter<'_>) -> u32 {
        self.kernel.dynamics().support_id(&Vec::from_iter(0..self.kernel.model.states().count() as u32), meter)
    }

    #[inline]
    pub fn view(&self, view: u32) -> &View {
        &self.views[view as usize]
    }

    pub fn view_id(&self, stage: usize, support: u32, meter: &mut Meter<'_>) -> u32 {
        *self.stages[stage].views.lock().entry(support).or_insert_with(|| {
            let moves: Box<[_]> = (0..self.kernel.stages[stage].table.count).map(|_| Move::default()).collect();
            meter.hold(size_of::<View>() + size_of_val(&*moves) + 48);
            self.views.push(View { stage, support, moves, ..View::default() }) as u32
        })
    }

    /// The view after each outcome of `action`.
    #[inline]
    pub fn children<'s>(&self, view: &'s View, action: usize, meter: &mut Meter<'_>) -> &'s [u32] {
        view.moves[action].children.get_or_init(|| {
            let stage = &self.kernel.stages[view.stage];
            let outcomes = self.kernel.dynamics().outcomes(view.support, action, stage.key.1 == 0, meter).1;
            meter.hold(4 * outcomes.len() + 16);
            outcomes.iter().map(|outcome| self.view_id(stage.next, outcome.support, meter)).collect()
        })
    }

    /// The plan with this first action and these successors. Equal plans are one.
    pub fn intern(&self, view: &View, action: usize, successors: &[PlanId], meter: &mut Meter<'_>) -> PlanId {
        let plans = &self.kernel.plans;
        let key = |id: &PlanId| (plans.get(*id).action, &*plans.get(*id).successors);
        meter.charge(40 + successors.len());
        let (mut index, hash) = (view.plans.lock(), FxBuildHasher.hash_one((action, successors)));
        let entry = index.entry(hash, |id| key(id) == (action, successors), |id| FxBuildHasher.hash_one(key(id)));
        let add = || plans.add(self.kernel.stages[view.stage].key, view.support, action, successors, meter);
        self.config.exposed(*entry.or_insert_with(add).get())
    }

    /// How many vectors of this length a set may hold.
    pub fn capacity(&self, length: usize) -> usize {
        (self.config.cached_floats / length).max(self.config.entries_per_try as usize)
    }
}

/// The exact MDP bound has numbers that lengthen with every step, unless nothing in the model is left to chance.
fn is_worth_shaping(model: &Model, horizon: usize, config: &Config) -> bool {
    let is_short = |common: &dashu_int::UBig| (words(common) <= config.entries_per_try as usize).ok_or(());
    Integers::new(model, is_short).is_ok_and(|integers| {
        let bits = integers.growth(model, false).bit_len() - 1;
        let work =
            model.transition_entries().saturating_mul(horizon * (words(&integers.rewards) + horizon * bits / 64));
        (bits == 0 || horizon <= 2 * config.long_steps) && work <= config.shaping_work
    })
}
