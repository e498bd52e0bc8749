//! What the engine has spent on a question, and what that says about whose turn it is.

use super::tuning::Tuning;

#[derive(Default)]
pub struct Ledger {
    /// The ticks of all the improving, and of its longest step.
    pub spent: f64,
    pub longest_step: f64,
    /// For the lower side and the upper: the ticks lately spent, and how much they narrowed the gaps.
    progress: [(f64, f64); 2],
    /// The ticks that the upper side is still owed.
    owed: f64,
    /// How far the budget's countdown has lately moved, and the ticks in that time.
    clock: (f64, f64),
    /// What each side's last proof by a leap took, and the ticks that are saved up for the lower side's next.
    pub lower_proof: f64,
    pub upper_proof: f64,
    pub proof_credit: f64,
    /// The ticks of improving at which the next proof by stages is due.
    pub next_stages: f64,
    /// The ticks of improving at which every gap had come near to what rounding alone leaves.
    pub at_floor_since: Option<f64>,
    /// Whether the lower side has had its last proof before a limit.
    pub is_lower_done: bool,
}

/// What is kept of the recent past at each pass of the lower side.
const MEMORY: f64 = 0.7;

impl Ledger {
    pub fn is_lower_next(&self) -> bool {
        self.owed <= 0.0 && !self.is_lower_done
    }

    /// How far the countdown moves in a tick.
    pub fn pace(&self) -> f64 {
        ((self.clock.0 + 1.0) / (self.clock.1 + 1.0)).clamp(0.1, 10.0)
    }

    /// Notes a step of one side: its `ticks`, the `time` on the countdown, its `gain`, and the `gap` before it.
    pub fn note(&mut self, is_lower: bool, (ticks, time): (f64, f64), (gain, gap): (f64, f64), tuning: &Tuning) {
        let own = &mut self.progress[usize::from(!is_lower)];
        *own = (own.0 + ticks, own.1 + gain);
        self.clock = (self.clock.0 + time, self.clock.1 + ticks);
        self.spent += ticks;
        self.owed -= ticks;
        self.proof_credit += tuning.proof_share * ticks;
        self.longest_step = ticks.max(self.longest_step);
        if is_lower {
            let [lower, upper] = self.progress.map(|(ticks, gain)| gain.max(f64::MIN_POSITIVE) / ticks.max(1.0));
            // An upper bound may stand still for long before it falls, so it is taken to gain a little even then.
            let upper = upper.max(tuning.tolerance * gap / self.spent.max(1.0));
            self.owed += ticks / (lower / (lower + upper)).clamp(tuning.least_lower, tuning.most_lower);
            self.progress = self.progress.map(|(ticks, gain)| (MEMORY * ticks, MEMORY * gain));
            self.clock = (MEMORY * self.clock.0, MEMORY * self.clock.1);
        }
    }
}
