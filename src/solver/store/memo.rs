//! The bounds found at single beliefs of a view, and whether consulting them has been paying off.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use hashbrown::HashTable;
use parking_lot::{MappedRwLockReadGuard, RwLock, RwLockReadGuard};

use super::HASHER;
use super::columns::Columns;
use super::cones::Cones;
use super::plan::PlanId;
use crate::model::Belief;
use crate::solver::budget::Meter;

/// The bounds at one belief.
#[derive(Clone)]
pub struct Entry {
    pub key: u64,
    pub lower: f64,
    pub upper: f64,
    pub plan: PlanId,
    /// Its record, when a certificate is wanted.
    pub lemma: u32,
    /// Whether `plan` is proved optimal here.
    pub solved: bool,
    /// Whether the floats of the point are too small to trust.
    pub faint: bool,
    /// Kept when solved or faint.
    pub belief: Option<Arc<Belief>>,
}

#[derive(Default)]
pub struct Entries {
    index: HashTable<u32>,
    pub entries: Vec<Entry>,
    /// Each entry's belief as floats, one after another.
    points: Vec<f64>,
    /// The entries that are new since the last cover. Most views never see one, and so never make columns.
    fresh: Vec<u32>,
    pub cones: Cones,
}

impl Entries {
    pub fn point(&self, position: usize, length: usize) -> &[f64] {
        &self.points[position * length..][..length]
    }

    /// The entries whose floats are all but equal to those that gave `key`.
    pub fn near(&self, key: u64) -> impl Iterator<Item = (usize, &Entry)> {
        let found = self.index.iter_hash(key).map(|index| (*index as usize, &self.entries[*index as usize]));
        found.filter(move |(_, entry)| entry.key == key)
    }
}

/// A key that nearly equal floats share. It only finds candidates: beliefs are never merged on the strength of it.
pub fn key(weights: &[f64]) -> u64 {
    // The offset keeps simple fractions away from the edges of the cells.
    let cell = |weight: &f64| (weight.to_bits() + 0x9_E377) >> 20;
    HASHER.hash_one(
        weights
            .iter()
            .fold(0u64, |key, weight| (key.rotate_left(23) ^ cell(weight)).wrapping_mul(0x9E37_79B9_7F4A_7C15)),
    )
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

/// What a shortcut has cost and how often it has worked.
#[derive(Default)]
pub struct Account {
    pub ticks: Tally,
    pub hits: Tally,
    misses: Tally,
}

impl Account {
    pub fn note(&self, ticks: u64, is_hit: bool) {
        self.ticks.add(ticks);
        if is_hit { &self.hits } else { &self.misses }.add(1);
    }
}

/// On a cache line of its own, since threads write here while they read the rest of the view.
#[derive(Default)]
#[repr(align(64))]
pub struct Memo {
    entries: RwLock<Option<Box<Entries>>>,
    /// Locked apart from the entries, since a cover holds them for long.
    columns: RwLock<Option<Box<Columns>>>,
    has_fresh: AtomicBool,
    count: Tally,
    searches: Tally,
    search_ticks: Tally,
    pub recalls: Tally,
    pub covers: Account,
    pub hulls: Account,
    pub hints: Account,
}

impl Memo {
    pub fn is_empty(&self) -> bool {
        self.count.get() == 0
    }

    pub fn read(&self) -> Option<MappedRwLockReadGuard<'_, Entries>> {
        if self.is_empty() {
            return None;
        }
        RwLockReadGuard::try_map(self.entries.read(), |entries| entries.as_deref()).ok()
    }

    /// The record and the exact belief of each of some solved entries.
    pub fn solved_points(&self, positions: &[u32]) -> Option<Vec<(u32, Arc<Belief>)>> {
        let known = self.read()?;
        let entries = positions.iter().map(|position| &known.entries[*position as usize]);
        entries.map(|entry| Some((entry.lemma, entry.belief.clone()?))).collect()
    }

    /// The points for covers, brought up to date unless another thread is using them.
    pub fn columns(&self, length: usize, meter: &mut Meter<'_>) -> Option<MappedRwLockReadGuard<'_, Columns>> {
        if let Some(mut columns) = self.has_fresh.load(Relaxed).then(|| self.columns.try_write()).flatten() {
            let (columns, mut guard) = (columns.get_or_insert_default(), self.entries.write());
            let Entries { entries, points, fresh, .. } = guard.as_deref_mut()?;
            let before = columns.points.bytes();
            for position in fresh.drain(..).rev().take(Columns::capacity(length)).map(|position| position as usize) {
                columns.insert(
                    &points[position * length..][..length],
                    entries[position].lower,
                    entries[position].lemma,
                );
            }
            self.has_fresh.store(false, Relaxed);
            meter.hold(2 * (columns.points.bytes() - before));
        }
        RwLockReadGuard::try_map(self.columns.read(), |columns| columns.as_deref()).ok()
    }

    /// Notes what a search cost, and says whether its result is worth `price` ticks to keep.
    ///
    /// The price rises while entries go unused, so a search without repeats keeps only a few of its nodes.
    pub fn is_worth_keeping(&self, ticks: u64, price: u64) -> bool {
        if self.is_empty() && ticks < price {
            return false;
        }
        self.searches.add(1);
        self.search_ticks.add(ticks);
        let uses = self.recalls.get() + self.covers.hits.get() + self.hulls.hits.get();
        ticks >= price * (1 + self.count.get() / (256 + 32 * uses))
    }

    /// The mean ticks of the searches on this view, once one has been worth noting.
    pub fn typical_search(&self) -> Option<u64> {
        self.search_ticks.get().checked_div(self.searches.get())
    }

    /// Whether a shortcut has saved more than it has cost. A hit counts for more than a typical search, which
    /// is cheap only because of such hits. New entries earn it fresh tries.
    pub fn is_worth_trying(&self, account: &Account) -> bool {
        if self.is_empty() {
            return false;
        }
        self.typical_search().unwrap_or(0).saturating_mul(96 * account.hits.get() + 32 + self.count.get()) / 64
            >= account.ticks.get()
    }

    /// Hints start out dear, while the memos of their parts fill, so they also go on while they mostly work.
    pub fn is_worth_a_hint(&self) -> bool {
        self.hints.misses.get() <= 8 + self.hints.hits.get() || self.is_worth_trying(&self.hints)
    }

    /// Adds an entry, in place of an unsolved one at all but the same point. Returns the bytes added.
    ///
    /// A solved entry goes to [`Cones::insert`] too, with `is_eager` and `losses`.
    pub fn insert<'p>(&self, entry: Entry, point: &[f64], is_eager: bool, losses: impl FnOnce() -> &'p [f64]) -> usize {
        let mut guard = self.entries.write();
        let all = guard.get_or_insert_default();
        let replaceable = |old: &Entry| !old.solved && (!old.faint || old.belief == entry.belief);
        let replaced = all.near(entry.key).find(|(_, old)| replaceable(old)).map(|(position, _)| position);
        let position = replaced.unwrap_or(all.entries.len());
        all.points.resize(all.points.len().max((position + 1) * point.len()), 0.0);
        all.points[position * point.len()..][..point.len()].copy_from_slice(point);
        let mut bytes = entry.belief.as_deref().map_or(0, Belief::bytes);
        if !entry.faint && point.len() > 1 {
            all.fresh.push(position as u32);
            self.has_fresh.store(true, Relaxed);
            if entry.solved {
                let Entries { cones, points, .. } = &mut **all;
                let point_of = |member: u32| &points[member as usize * point.len()..][..point.len()];
                bytes += cones.insert((entry.plan, position as u32), point_of, is_eager, losses);
            }
        }
        if replaced.is_some() {
            all.entries[position] = entry;
            return bytes;
        }
        let Entries { index, entries, .. } = &mut **all;
        index.insert_unique(entry.key, position as u32, |index| entries[*index as usize].key);
        entries.push(entry);
        self.count.add(1);
        // A vector that doubles holds half as much again, on average.
        let own = (size_of::<Entry>() + size_of_val(point) + 16) * 3 / 2;
        bytes + if position == 0 { size_of::<Entries>() + 4 * own } else { own }
    }
}
