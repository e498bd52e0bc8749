//! Where a solver's work went.

use std::ops::AddAssign;

use super::config::Technique;

/// A kind of work that takes turns with the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Activity {
    /// Growing the graph of beliefs, and iterating on it in floats.
    BeliefGraph,
    /// The MDP bound, the fast informed bound and the blind policies.
    Tables,
    /// Finding a plan that is exactly optimal.
    ExactSearch,
    /// Valuing it in whole numbers.
    ExactValues,
    /// Backups along random paths.
    Trials,
    /// Searches from each certain state.
    Sweeps,
    /// Branch and bound, for an enclosure.
    Narrowing,
    /// The point-based engine.
    PointBased,
}

impl Activity {
    /// Each one, in order.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;
}

/// Counts over all the questions that a solver has answered.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Stats {
    ticks: [u64; Activity::ALL.len()],
    /// For each technique, its tries and how many of them settled what they were tried for.
    uses: [(u64, u64); Technique::ALL.len()],
    /// Bellman backups of one action at one belief, by the search.
    pub backups: u64,
}

impl Stats {
    /// The units of work, as [`Limits::work`](crate::Limits::work) counts them.
    pub fn work(&self, activity: Activity) -> u64 {
        self.ticks(activity) / crate::budget::TICKS_PER_UNIT
    }

    /// How often a technique was tried, and how often that succeeded.
    pub fn uses(&self, technique: Technique) -> (u64, u64) {
        self.uses[technique as usize]
    }

    pub(super) fn ticks(&self, activity: Activity) -> u64 {
        self.ticks[activity as usize]
    }

    pub(super) fn add_ticks(&mut self, activity: Activity, ticks: u64) {
        self.ticks[activity as usize] += ticks;
    }

    #[inline]
    pub(super) fn note(&mut self, technique: Technique, has_succeeded: bool) {
        let (tries, successes) = &mut self.uses[technique as usize];
        (*tries, *successes) = (*tries + 1, *successes + u64::from(has_succeeded));
    }
}

impl AddAssign<&Self> for Stats {
    fn add_assign(&mut self, other: &Self) {
        self.ticks.iter_mut().zip(other.ticks).for_each(|(ours, theirs)| *ours += theirs);
        self.uses.iter_mut().zip(other.uses).for_each(|(ours, theirs)| *ours = (ours.0 + theirs.0, ours.1 + theirs.1));
        self.backups += other.backups;
    }
}
