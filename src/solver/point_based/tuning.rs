//! The tuning values of the point-based engine. None can change an exact value, or make an enclosure false.

#[derive(Debug, Clone, Copy)]
pub struct Tuning {
    /// The search has so many ticks alone. Most questions are exact by then.
    pub start_ticks: f64,
    /// The least and the most ticks that the engine gets for each of the search's.
    pub least_ratio: f64,
    pub most_ratio: f64,
    /// Once a gap is this part of its first size, only the exact value is left to want.
    pub settled: f64,

    /// What an action other than the best counts for, while its gap is as wide as V's.
    pub rival_weight: f64,
    /// What a blind value counts for.
    pub blind_weight: f64,
    /// The least and the greatest share of the lower side.
    pub least_lower: f64,
    pub most_lower: f64,
    /// The part of the gap that a shortcut may cost: an early end to an iteration, or a node that is not added.
    pub tolerance: f64,
    /// Occupancy is discounted at least this much, or it would take too long to work out.
    pub occupancy_discount: f64,

    /// Each round adds this part as many points. More would be chosen on stale news.
    pub growth: f64,
    /// Linear programs that are solved again, for each new point.
    pub refits: f64,
    /// A new point's observations that are rarer than this wait for their linear programs.
    pub rare: f64,
    /// The part of the gap that dropping a point's faintest weights may cost, at worst.
    pub truncation: f64,
    /// The part of an edge's gap that is blamed on its mixture, whatever the controller says.
    pub doubt: f64,
    /// What sweeps may take, for each tick of the rest of a round.
    pub sweep_share: f64,

    /// The part of the episodes that follow an agent who sees the state.
    pub guided: f64,
    /// The chance of a random action.
    pub exploration: f64,
    /// Episodes that start from the upper side's points, for each that starts from a root.
    pub from_points: f64,
    /// A pass adds about this part as many nodes by episodes, and at most as many by keeping old ones.
    pub node_growth: f64,
    /// A pass may take this part of all the work so far, so that a small controller can grow.
    pub least_effort: f64,
    /// How far a node's belief moves towards the mean of those that come to it.
    pub centring: f64,

    /// What proving the controller's values may take, for each tick of improving.
    pub proof_share: f64,
    /// The same, for the search for exact values.
    pub cycle_share: f64,
    /// The ticks that each last try at an exact value, or at settling, may take at least.
    pub least_last_ticks: f64,
    /// What the last proof by stages takes, for each tick of improving. An earlier one takes half of that.
    pub staged_share: f64,
    /// The work grows by this factor between proofs by stages.
    pub staged_growth: f64,
    /// The lower side's part of such a proof.
    pub staged_lower: f64,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            start_ticks: 1.3e8,
            least_ratio: 0.04,
            most_ratio: 8.0,
            settled: 1e-4,
            rival_weight: 0.05,
            blind_weight: 0.3,
            least_lower: 0.15,
            most_lower: 0.6,
            tolerance: 0.03,
            occupancy_discount: 0.995,
            growth: 0.03,
            refits: 12.0,
            rare: 0.02,
            truncation: 0.5,
            doubt: 0.02,
            sweep_share: 0.25,
            guided: 0.2,
            exploration: 0.05,
            from_points: 0.3,
            node_growth: 0.15,
            least_effort: 0.02,
            centring: 0.8,
            proof_share: 0.1,
            cycle_share: 0.05,
            least_last_ticks: 3e6,
            staged_share: 0.35,
            staged_growth: 4.0,
            staged_lower: 0.4,
        }
    }
}
