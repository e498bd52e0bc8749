//! A seeded saboteur. The engines pass what they are about to rely on through `Config::exposed`, and it corrupts some.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::Arc;

use dashu_int::UBig;
use parking_lot::Mutex;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::kernel::{Bound, Lemma, Linear};
use crate::policy::PlanId;
use crate::solver::bounds::alpha_set::Incumbent;
use crate::solver::engine::Finding;
use crate::solver::search::Goal;
use crate::solver::{Config, Technique};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Harm {
    WrongPlans,
    WrongEstimates,
    StaleEntries,
    BadWeights,
    ForeignResults,
    StoppedThreads,
}

impl Harm {
    pub const ALL: [Self; 6] = [
        Self::WrongPlans,
        Self::WrongEstimates,
        Self::StaleEntries,
        Self::BadWeights,
        Self::ForeignResults,
        Self::StoppedThreads,
    ];
}

#[derive(Debug)]
pub struct Saboteur {
    harm: Harm,
    /// The chance of acting at each opportunity.
    rate: f64,
    random: ChaCha8Rng,
    /// Values that it has seen, by type, to put in the place of later ones.
    hoard: HashMap<TypeId, Box<dyn Any + Send>>,
    pub acts: usize,
}

impl Saboteur {
    pub fn new(harm: Harm, seed: u64) -> Arc<Mutex<Self>> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let rate = *[0.003, 0.03, 0.3, 1.0].choose(&mut random).unwrap();
        Arc::new(Mutex::new(Self { harm, rate, random, hoard: HashMap::new(), acts: 0 }))
    }

    fn strikes(&mut self, harm: Harm) -> bool {
        let strikes = harm == self.harm && self.random.random_bool(self.rate);
        self.acts += usize::from(strikes);
        strikes
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        *options.choose(&mut self.random).unwrap()
    }

    /// Now and then, an earlier value in the place of this one. Recent ones are the likeliest to pass for right.
    fn swap<T: Clone + Send + 'static>(&mut self, harm: Harm, value: &T, is_alike: impl Fn(&T) -> bool) -> Option<T> {
        (harm == self.harm).then_some(())?;
        let (strikes, is_subtle) = (self.random.random_bool(self.rate), self.random.random_bool(0.9));
        let hoard = self.hoard.entry(TypeId::of::<T>()).or_insert_with(|| Box::new(Vec::<T>::new()));
        let hoard: &mut Vec<T> = hoard.downcast_mut().unwrap();
        let recent = hoard.iter().rev().take(if strikes { 64 } else { 0 });
        let earlier = Vec::from_iter(recent.filter(|other| !is_subtle || is_alike(other)))
            .choose(&mut self.random)
            .map(|other| T::clone(other));
        hoard.push(value.clone());
        self.acts += usize::from(earlier.is_some());
        earlier
    }

    fn distort(&mut self, number: f64) -> f64 {
        number * self.pick(&[0.0, 0.5, 1.0 - 1e-9, 1.0 + 1e-9, 1.01, 1.5, 1e9, -1.0, f64::NAN])
    }
}

impl Config {
    pub(crate) fn exposed<T: Target>(&self, value: T) -> T {
        match &self.saboteur {
            Some(saboteur) => value.corrupt(&mut saboteur.lock()),
            None => value,
        }
    }

    /// Short turns and cheap lemmas, so that a small model meets every technique and a second thread.
    pub(super) fn eager(with_graph: bool) -> Self {
        let usual = if with_graph { Self::default() } else { Self::default().without(Technique::BeliefGraph) };
        let (first_turn, first_turn_per_step) = (3000.0, 0.0);
        Self {
            first_turn,
            first_turn_per_step,
            patience: 0,
            lemma_price: 5,
            heavy_ticks: 500,
            short_horizon: 2,
            long_steps: 6,
            long_bits: 24,
            ..usual
        }
    }
}

pub trait Target {
    fn corrupt(self, saboteur: &mut Saboteur) -> Self;
}

impl Target for PlanId {
    fn corrupt(self, saboteur: &mut Saboteur) -> Self {
        saboteur.swap(Harm::WrongPlans, &self, |_| true).unwrap_or(self)
    }
}

impl Target for Vec<PlanId> {
    fn corrupt(mut self, saboteur: &mut Saboteur) -> Self {
        if self.len() > 1 && saboteur.strikes(Harm::WrongPlans) {
            self.rotate_left(1);
        }
        self
    }
}

impl Target for Incumbent {
    fn corrupt(self, saboteur: &mut Saboteur) -> Self {
        Self {
            cost: if saboteur.strikes(Harm::WrongEstimates) { saboteur.distort(self.cost) } else { self.cost },
            plan: self.plan.corrupt(saboteur),
        }
    }
}

impl Target for Goal {
    fn corrupt(self, saboteur: &mut Saboteur) -> Self {
        if saboteur.strikes(Harm::WrongEstimates) {
            Self { cutoff: saboteur.distort(self.cutoff), slack: saboteur.distort(self.slack) }
        } else {
            self
        }
    }
}

impl Target for Bound {
    fn corrupt(self, saboteur: &mut Saboteur) -> Self {
        let is_alike =
            |other: &Self| (other.action, other.solution.is_some()) == (self.action, self.solution.is_some());
        saboteur.swap(Harm::ForeignResults, &self, is_alike).unwrap_or(self)
    }
}

impl Target for &Linear {
    fn corrupt(self, saboteur: &mut Saboteur) -> Self {
        let alike = |other: &Linear| other.action != self.action;
        saboteur.swap(Harm::StaleEntries, self, alike).map_or(self, |other| Box::leak(Box::new(other)))
    }
}

impl Target for &Lemma {
    fn corrupt(self, saboteur: &mut Saboteur) -> Self {
        let alike = |other: &Lemma| other.support == self.support && other.weights != self.weights;
        saboteur.swap(Harm::StaleEntries, self, alike).map_or(self, |other| Box::leak(Box::new(other)))
    }
}

/// The id of a view, whose entries and plans are then those of another stage or support.
impl Target for u32 {
    fn corrupt(self, saboteur: &mut Saboteur) -> Self {
        saboteur.swap(Harm::ForeignResults, &self, |other| *other != self).unwrap_or(self)
    }
}

impl Target for Vec<(&Lemma, f64)> {
    fn corrupt(self, saboteur: &mut Saboteur) -> Self {
        let mut bad = |share: f64| match saboteur.strikes(Harm::BadWeights) {
            true if saboteur.random.random_bool(0.98) => saboteur.random.random_range(0.001..2.0),
            true => saboteur.distort(share),
            false => share,
        };
        self.into_iter().map(|(lemma, share)| (lemma, bad(share))).collect()
    }
}

impl Target for Vec<(&Lemma, UBig)> {
    fn corrupt(mut self, saboteur: &mut Saboteur) -> Self {
        if saboteur.strikes(Harm::BadWeights) {
            match saboteur.pick(&[0, 1, 2]) {
                0 => self[0].1 += 1u8,
                1 => self.truncate(1),
                _ => self.iter_mut().for_each(|(_, times)| *times = UBig::ZERO),
            }
        }
        self
    }
}

impl Target for Vec<Vec<Finding>> {
    fn corrupt(mut self, saboteur: &mut Saboteur) -> Self {
        if saboteur.strikes(Harm::ForeignResults) {
            if saboteur.random.random() { self.reverse() } else { self[0].reverse() }
        }
        self
    }
}

/// Whether a thread goes on to its next job. One that stops may also die.
impl Target for bool {
    fn corrupt(self, saboteur: &mut Saboteur) -> Self {
        let stops = self && saboteur.strikes(Harm::StoppedThreads);
        if stops && saboteur.random.random_bool(0.002) {
            std::panic::resume_unwind(Box::new("a thread died"));
        }
        self && !stops
    }
}
