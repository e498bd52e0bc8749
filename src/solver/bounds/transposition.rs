//! The transposition table of one support at one stage, and whether consulting it has been paying off.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use hashbrown::HashTable;
use parking_lot::{MappedRwLockReadGuard, RwLock, RwLockReadGuard};
use rustc_hash::FxBuildHasher;

use super::alpha_set::Incumbent;
use super::point_set::PointSet;
use super::regions::Regions;
use crate::budget::Meter;
use crate::kernel::{Kernel, Lemma};
use crate::solver::config::Config;

pub struct Entry {
    key: u64,
    pub lemma: Arc<Lemma>,
    pub best: Incumbent,
}

#[derive(Default)]
pub struct Entries {
    entries: HashTable<Entry>,
    /// Those that are new since the last interpolation. Most tables never see one, and so never make a point set.
    fresh: Vec<Arc<Lemma>>,
    pub regions: Regions,
}

impl Entries {
    /// The entries whose floats are all but equal to `weights`.
    pub fn near(&self, weights: &[f64]) -> impl Iterator<Item = &Entry> + use<'_> {
        let key = key(weights);
        self.entries.iter_hash(key).filter(move |entry| entry.key == key)
    }
}

/// A key that nearly equal floats share. It only finds candidates: beliefs are never merged on the strength of it.
fn key(weights: &[f64]) -> u64 {
    // The offset keeps simple fractions away from the edges of the cells.
    let cell = |weight: &f64| (weight.to_bits() + 0x9_E377) >> 20;
    let mix = |key: u64, weight| (key.rotate_left(23) ^ cell(weight)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    FxBuildHasher.hash_one(weights.iter().fold(0, mix))
}

/// A count that may lose an update between threads, as it only guides the search.
#[derive(Default)]
pub struct Tally(AtomicU64);

impl Tally {
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    pub fn add(&self, amount: u64) {
        self.0.store(self.get() + amount, Relaxed);
    }
}

/// What one kind of work has cost, and how often it has succeeded.
#[derive(Default)]
pub struct Account {
    ticks: Tally,
    tries: Tally,
    hits: Tally,
}

impl Account {
    pub fn note(&self, ticks: u64, is_hit: bool) {
        self.ticks.add(ticks);
        self.tries.add(1);
        self.hits.add(is_hit.into());
    }
}

/// On a cache line of its own, since threads write here while they read what is beside it.
#[derive(Default)]
#[repr(align(64))]
pub struct Table {
    entries: RwLock<Option<Box<Entries>>>,
    /// Locked apart from the entries, since a linear program holds them for long.
    points: RwLock<Option<Box<PointSet>>>,
    has_fresh: AtomicBool,
    count: Tally,
    searches: Account,
    pub recalls: Tally,
    pub interpolations: Account,
    pub regions: Account,
    pub relaxations: Account,
}

impl Table {
    pub fn read(&self) -> Option<MappedRwLockReadGuard<'_, Entries>> {
        let guard = (self.count.get() > 0).then(|| self.entries.read())?;
        RwLockReadGuard::try_map(guard, |entries| entries.as_deref()).ok()
    }

    /// The points for interpolation, brought up to date unless another thread is using them.
    pub fn points(&self, capacity: usize, meter: &mut Meter<'_>) -> Option<MappedRwLockReadGuard<'_, PointSet>> {
        if let Some(mut set) = self.has_fresh.load(Relaxed).then(|| self.points.try_write()).flatten() {
            let (set, mut all) = (set.get_or_insert_default(), self.entries.write());
            let before = size_of_val(&*set.points.lanes);
            all.as_mut()?.fresh.drain(..).rev().take(capacity).for_each(|lemma| set.insert(lemma, capacity));
            self.has_fresh.store(false, Relaxed);
            meter.hold(2 * (size_of_val(&*set.points.lanes) - before));
        }
        RwLockReadGuard::try_map(self.points.read(), |set| set.as_deref()).ok()
    }

    /// Notes what a search cost, and says whether its result is worth `price` ticks to keep.
    ///
    /// The price rises while entries go unused, so a search without repeats keeps only a few of its nodes.
    pub fn is_worth_keeping(&self, ticks: u64, price: u64, config: &Config) -> bool {
        if self.count.get() == 0 && ticks < price {
            return false;
        }
        self.searches.note(ticks, false);
        let uses = self.recalls.get() + self.interpolations.hits.get() + self.regions.hits.get();
        ticks >= price * (1 + 2 * self.count.get() / (config.entries_per_try * (8 + uses)))
    }

    /// The mean ticks of the searches here, once one has been worth noting.
    pub fn typical_search(&self) -> Option<u64> {
        self.searches.ticks.get().checked_div(self.searches.tries.get())
    }

    /// Whether a shortcut has saved more than it has cost. A hit counts for more than a typical search, which is cheap
    /// only because of such hits. New entries earn it fresh tries.
    pub fn is_worth_trying(&self, account: &Account, config: &Config) -> bool {
        let searches = 0.5 + 1.5 * account.hits.get() as f64 + self.count.get() as f64 / config.entries_per_try as f64;
        self.count.get() > 0 && self.typical_search().unwrap_or(0) as f64 * searches >= account.ticks.get() as f64
    }

    /// The first relaxations are dear, as nothing is known yet of their parts. So they also go on while they mostly hit.
    pub fn is_worth_relaxing(&self, config: &Config) -> bool {
        self.relaxations.tries.get() <= 8 + 2 * self.relaxations.hits.get()
            || self.is_worth_trying(&self.relaxations, config)
    }

    /// Adds an entry, in place of an unsolved one at all but the same point. `is_eager` is for [`Regions::insert`].
    pub fn insert(
        &self,
        (lemma, best): (Arc<Lemma>, Incumbent),
        is_eager: bool,
        kernel: &Kernel<'_>,
        meter: &mut Meter<'_>,
    ) {
        let mut guard = self.entries.write();
        let (all, key) = (guard.get_or_insert_default(), key(&lemma.weights));
        if !lemma.faint && lemma.weights.len() > 1 {
            all.fresh.push(lemma.clone());
            self.has_fresh.store(true, Relaxed);
            lemma.plan.inspect(|plan| all.regions.insert(*plan, lemma.clone(), is_eager, kernel, meter));
        }
        meter.hold(lemma.belief.as_ref().map_or(0, |belief| belief.bytes()));
        let is_replaced = |old: &Entry| {
            old.key == key && old.lemma.plan.is_none() && (!old.lemma.faint || old.lemma.belief == lemma.belief)
        };
        if let Some(old) = all.entries.find_mut(key, is_replaced) {
            return *old = Entry { key, lemma, best };
        }
        let own = 2 * size_of::<Entry>() + size_of::<Lemma>() + size_of_val(&*lemma.weights) + 32;
        meter.hold(own + if all.entries.is_empty() { 2 * size_of::<Entries>() } else { 0 });
        all.entries.insert_unique(key, Entry { key, lemma, best }, |entry| entry.key);
        self.count.add(1);
    }
}
