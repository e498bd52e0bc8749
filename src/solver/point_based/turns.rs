//! One turn of the engine: some improving, and then the proofs that are due.

use super::PointBased;
use super::crew::Crew;
use super::upper::Flow;
use crate::budget::Budget;
use crate::layout::FOREVER;
use crate::policy::StageKey;

impl PointBased<'_> {
    /// The gap that rounding alone leaves, in the layout's unit.
    pub(super) fn rounding_floor(&self) -> f64 {
        8.0 * (self.mesh.set.layout.terms + 16) as f64 * f64::EPSILON * self.magnitude
            / (1.0 - self.controller.discount)
    }

    /// One pass of the lower side, or one round of the upper. False when, by the engine's own estimates, every value is
    /// narrow enough.
    fn improve(&mut self, crew: Crew<'_>) -> bool {
        let ((aims, gap), start, countdown) = (self.aims(), crew.budget.spent(), crew.budget.countdown());
        let step_error = gap.max(self.precision / 4.0) * (1.0 - self.controller.discount);
        (self.mesh.step_error, self.controller.step_error) = (step_error, step_error);
        if aims.is_empty() {
            // The estimates may agree by chance, while both are still on the move.
            let ticks = self.ledger.spent.max(self.tuning.least_last_ticks);
            self.controller.evaluate(ticks, crew);
            self.mesh.lower_values(ticks, crew);
            self.read_controller(&mut crew.budget.unlimited());
            return !self.aims().0.is_empty();
        }
        // The controller's last proof must be over before the limit, and after that only the upper side goes on.
        let left = countdown / self.ledger.pace();
        if left < 1.5 * (self.ledger.lower_proof + self.ledger.longest_step)
            && !std::mem::replace(&mut self.ledger.is_lower_done, true)
        {
            self.prove_lower(0.8 * left, crew);
            return true;
        }
        let (before, is_lower) = (self.totals(&aims), self.ledger.is_lower_next());
        if is_lower {
            let effort = self.tuning.least_effort * self.ledger.spent + 10.0 * self.mesh.table_ticks() as f64;
            self.controller.improve(&self.starts(&aims), &self.mesh.values.corners, effort, crew);
            self.mesh.compare(0, &self.controller, crew);
            self.read_controller(&mut crew.budget.unlimited());
        } else {
            self.mesh.improve(&aims, &self.controller, crew);
        }
        let (side, ticks) = (usize::from(!is_lower), (crew.budget.spent() - start) as f64);
        let gain = self.totals(&aims)[side] - before[side];
        self.ledger.note(is_lower, (ticks, countdown - crew.budget.countdown()), (gain, gap), &self.tuning);
        if is_lower
            && self.ledger.proof_credit >= self.ledger.lower_proof
            && (self.horizon == FOREVER || !self.needs_stages())
        {
            self.prove_lower(self.ledger.proof_credit, crew);
        }
        true
    }

    /// Works for about so many `ticks`. Says whether it is finished, and how long a turn is worth its proofs.
    pub fn take_turn(&mut self, ticks: f64, crew: Crew<'_>) -> (bool, f64) {
        let (start, mut is_open) = (crew.budget.spent(), true);
        while is_open
            && ((crew.budget.spent() - start) as f64) < ticks
            && !crew.is_stopped()
            && !self.is_last_call(crew)
        {
            is_open = self.improve(crew);
        }

        if self.proofs.lower.is_none() || !is_open {
            self.prove_lower(if is_open { 0.0 } else { self.ledger.spent.max(self.tuning.least_last_ticks) }, crew);
        }
        let (improved, mut meter) = ((crew.budget.spent() - start) as f64, crew.budget.unlimited());
        let Some(bound) = self.prove_upper(&mut meter) else { return (true, 0.0) };
        self.ledger.upper_proof = meter.ticks() as f64;
        drop(meter);
        if self.horizon == FOREVER {
            let values = (self.roots.len() * self.roots[0].exact.len()) as f64;
            self.find_cycles(&bound, improved * self.tuning.cycle_share / values, crew);
        } else if self.is_last_call(crew) {
            self.prove_by_stages(0.9 * crew.budget.countdown(), crew);
            self.is_finished = true;
        } else if self.needs_stages() && (!is_open || self.ledger.spent >= self.ledger.next_stages) {
            let time = self.tuning.staged_share * self.ledger.spent * if is_open { 0.5 } else { 1.0 };
            if !is_open || self.staged_ticks().iter().sum::<f64>() <= time {
                self.prove_by_stages(time * self.ledger.pace(), crew);
                self.ledger.next_stages = self.ledger.spent * self.tuning.staged_growth;
            }
        }
        // Near the floor the gaps stop closing, and twice the work is enough to show that.
        let is_at_floor = |aim: &Flow| {
            let (lower, upper) = self.estimates(&self.roots[aim.point - self.roots[0].point])[aim.action];
            upper - lower < 16.0 * self.rounding_floor()
        };
        if self.horizon == FOREVER && self.aims().0.iter().all(is_at_floor) {
            let since = *self.ledger.at_floor_since.get_or_insert(self.ledger.spent);
            self.is_finished |= self.ledger.spent > 2.0 * since + self.tuning.least_last_ticks;
        }
        // The proofs are a little wider than the estimates, so those must go further, as far as floats allow.
        if !is_open {
            self.is_finished |= self.precision < self.rounding_floor() / 16.0;
            self.precision /= 4.0;
        }
        (self.is_finished, 20.0 * self.ledger.upper_proof)
    }

    /// A last, longer search for exact values, once the enclosures need no more work.
    pub fn conclude(&mut self, crew: Crew<'_>) {
        let values = (self.roots.len() * self.roots[0].exact.len()) as f64;
        if let Some(bound) = self.prove_upper(&mut crew.budget.meter()) {
            self.find_cycles(
                &bound,
                (2.0 * self.tuning.cycle_share * crew.budget.spent() as f64 / values).max(self.tuning.least_last_ticks),
                crew,
            );
        }
    }

    /// Whether a leap to a finite horizon loses much, because the end is too near or the discount is not the model's.
    pub(super) fn needs_stages(&self) -> bool {
        let tail = libm::pow(self.mesh.set.layout.discount, self.steps_after() as f64) * self.magnitude;
        self.controller.discount < self.mesh.set.layout.discount || tail > 0.1 * self.aims().1
    }

    /// The ticks until only just enough time is left for a last proof by stages. Infinite if there will be none.
    pub fn ticks_to_last_call(&self, budget: &Budget) -> f64 {
        if self.horizon == FOREVER {
            return f64::INFINITY;
        }
        let (least, left) = (self.staged_ticks().iter().sum::<f64>(), budget.countdown() / self.ledger.pace());
        let wanted = (self.tuning.staged_share * self.ledger.spent).max(2.0 * least) + self.ledger.longest_step;
        if !self.is_finished && least < left && self.needs_stages() { left - wanted } else { f64::INFINITY }
    }

    fn is_last_call(&self, crew: Crew<'_>) -> bool {
        self.ticks_to_last_call(crew.budget) <= 0.0
    }

    /// About how wide V's enclosure at a finite `stage` would be, if it were proved now.
    pub fn prospect(&self, stage: StageKey, budget: &Budget) -> f64 {
        let (layout, Some(root)) = (&self.mesh.set.layout, self.roots.iter().find(|root| root.stage == stage)) else {
            return f64::INFINITY;
        };
        let (lower, upper) =
            self.estimates(root).into_iter().fold((f64::MIN, f64::MIN), |a, b| (a.0.max(b.0), a.1.max(b.1)));
        let steps = (0..self.horizon).fold(0.0, |sum, _| 1.0 + layout.discount * sum);
        let can_prove = !self.needs_stages() || self.ticks_to_last_call(budget).is_finite();
        let gap = if can_prove {
            (upper - lower).max(0.0) * steps * (1.0 - self.controller.discount)
        } else {
            self.magnitude
        };
        libm::scalbn(gap, layout.unit.clamp(-2000, 2000) as i32)
    }
}
