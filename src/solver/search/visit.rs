//! Visits the outcomes of an action, and shares among them the gap that may remain.
//!
//! To refute an action, each outcome's goal is set only when its turn comes, from what the others have found by then.
//! An enclosure is narrowed again and again, so there every outcome keeps its share and no work is put off.

use parking_lot::Mutex;

use super::lookahead::{Estimate, Lookahead, Source};
use super::{Goal, Search};

struct Visit<'v, 'a, S> {
    ahead: &'v mut Lookahead<'a, S>,
    /// The part of the room that each outcome still to visit has a claim on, and its position. The next is last.
    left: Vec<(f64, usize)>,
    claims_left: f64,
    /// The gaps of the outcomes visited, and the slacks of those being visited.
    gaps_left_behind: f64,
}

impl<S> Visit<'_, '_, S> {
    /// The next outcome that needs work, its goal, and its slack in its parent's terms.
    #[inline]
    fn next(&mut self, goal: Goal, trust: f64, hopeless: f64) -> Option<(usize, Goal, f64)> {
        let Lookahead { at, ref outcomes, discount, lower, upper, .. } = *self.ahead;
        let needed = Some(at.needed(goal, upper)).filter(|needed| lower < *needed && upper > hopeless)?;
        let room = goal.slack.max(trust * (upper - needed));
        loop {
            let (claim, position) = self.left.pop()?;
            let per_claim = (room - self.gaps_left_behind) / self.claims_left.max(f64::EPSILON);
            let (slack, own) = (claim * per_claim.max(trust * room), outcomes[position]);
            let gap = discount * (own.best.cost - own.lower);
            self.claims_left -= claim;
            self.gaps_left_behind += gap.min(slack);
            if gap > slack {
                let (scale, rounding) = (1.0 / (discount * own.mass), at.node.kernel.rounding);
                let cutoff = rounding.above(rounding.above((discount * own.lower + needed - lower) * scale));
                return Some((position, Goal { cutoff, slack: slack * scale }, slack));
            }
        }
    }
}

impl Search<'_> {
    /// Narrows the outcomes until their sum meets `goal`, or its best plan's cost has fallen to `hopeless`.
    pub(super) fn narrow_outcomes<'a, S: Source<'a>>(
        &mut self,
        ahead: &mut Lookahead<'a, S>,
        goal: Goal,
        hopeless: f64,
    ) {
        // Each visit trusts less of the room that the known plans suggest.
        for trust in [self.config.trust, self.config.trust.powi(3), 0.0] {
            if ahead.lower >= ahead.at.needed(goal, ahead.upper) || ahead.upper <= hopeless || self.meter.exhausted() {
                return;
            }
            let (left, views) = (self.claims(ahead), ahead.views);
            let is_heavy = left.len() > 1 && self.is_heavy(ahead.at);
            let visit = Mutex::new(Visit { ahead, left, claims_left: 1.0, gaps_left_behind: 0.0 });
            self.repeat(is_heavy, &|search| {
                search.meter.spend(0)?;
                let mut guard = visit.lock();
                let (position, own_goal, slack) = guard.next(goal, trust, hopeless)?;
                let child = guard.ahead.source.child(position, &mut search.meter)?;
                drop(guard);
                let found = search.descend(&child, views[position], |search, at| search.narrow(at, own_goal));
                let Visit { ahead, gaps_left_behind, .. } = &mut *visit.lock();
                let before = ahead.outcomes[position];
                ahead.absorb(position, &child, found, &mut search.meter);
                if !search.is_enclosing {
                    let after = ahead.outcomes[position];
                    ahead.lower += ahead.discount * (after.lower - before.lower);
                    ahead.upper += ahead.discount * (after.best.cost - before.best.cost);
                    *gaps_left_behind += ahead.discount * (after.best.cost - after.lower) - slack;
                }
                Some(())
            });
            ahead.add_up();
        }
    }

    /// Lists the open outcomes with their claims on the room.
    ///
    /// The cheap go first, and pass on what they do not use. An enclosure narrows faster the other way round.
    fn claims<S>(&self, ahead: &Lookahead<'_, S>) -> Vec<(f64, usize)> {
        let open = ahead.outcomes.iter().enumerate().filter(|(_, own)| own.lower < ahead.at.floor(own.best.cost));
        // A wide gap costs more to close than a narrow one, but less than in proportion.
        let root = |own: &Estimate| (own.best.cost - own.lower).sqrt();
        let mut claims = Vec::with_capacity(ahead.outcomes.len());
        claims.extend(open.map(|(position, own)| (root(own), position)));
        let mass = |position: usize| ahead.outcomes[position].mass;
        let (roots, masses) = claims.iter().fold((0.0, 0.0), |(r, m), (root, at)| (r + root, m + mass(*at)));
        let steps = self.store.stages[ahead.at.view.stage].discounted_steps;
        let by_gap = (self.config.steps_shared_by_gap / steps).powi(2).min(1.0);
        for (claim, position) in &mut claims {
            *claim = by_gap * *claim / roots + (1.0 - by_gap) * mass(*position) / masses;
        }
        claims.sort_unstable_by(|a, b| if self.is_enclosing { a.0.total_cmp(&b.0) } else { b.0.total_cmp(&a.0) });
        claims
    }
}
