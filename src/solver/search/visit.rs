//! One visit to the outcomes of an action, which shares among them the gap that may remain.
//!
//! To refute an action, each outcome's goal is set only when its turn comes, from what the others have found by then.
//! An enclosure is narrowed again and again, so there every outcome keeps its share and no work is put off.

use super::expansion::{Branch, Child, Expansion};
use super::node::Node;
use super::sharing::Agenda;
use super::{Bounds, Goal, Search, floor};
use crate::solver::float::Rounding;

/// With more discounted steps left than this, room is shared more and more by probability.
const STEPS_SHARED_BY_GAP: f64 = 12.0;

/// The sums here only steer. The bounds that count are backed up afresh afterwards.
struct Visit<'v, 's> {
    branches: &'v mut [Branch<'s>],
    /// The claim and the position of each outcome still to visit.
    left: &'v [(f64, usize)],
    rounding: Rounding,
    steps: f64,
    discount: f64,
    goal: Goal,
    trust: f64,
    hopeless: f64,
    is_enclosing: bool,
    lower: f64,
    upper: f64,
    claims_left: f64,
    /// The gaps of the outcomes visited, and the slacks of those being visited.
    gaps_left_behind: f64,
}

struct Turn<'s> {
    position: usize,
    child: Child<'s>,
    goal: Goal,
    slack: f64,
}

impl<'s> Agenda for Visit<'_, 's> {
    type Job = Turn<'s>;
    type Found = (Turn<'s>, Option<Bounds>);

    #[inline]
    fn next(&mut self, _: bool) -> Option<Turn<'s>> {
        let needed = self.goal.needed(self.rounding, self.steps, self.upper);
        if self.lower >= needed || self.upper <= self.hopeless {
            return None;
        }
        let room = self.goal.slack.max(self.trust * (self.upper - needed));
        loop {
            let &(claim, position) = self.left.split_off_first()?;
            let per_claim = (room - self.gaps_left_behind) / self.claims_left.max(f64::EPSILON);
            let (slack, branch) = (claim * per_claim.max(self.trust * room), &self.branches[position]);
            let gap = self.discount * branch.bounds.gap();
            self.claims_left -= claim;
            self.gaps_left_behind += gap.min(slack);
            if gap > slack {
                let scale = 1.0 / (self.discount * branch.child.mass);
                let cutoff = (self.discount * branch.bounds.lower + needed - self.lower) * scale;
                let goal = Goal { cutoff: self.rounding.carried_above(cutoff), slack: slack * scale };
                return Some(Turn { position, child: branch.child, goal, slack });
            }
        }
    }

    #[inline]
    fn note(&mut self, (turn, found): Self::Found) {
        let bounds = &mut self.branches[turn.position].bounds;
        let (lower, upper) = (bounds.lower, bounds.upper);
        bounds.tighten(found);
        if self.is_enclosing {
            return;
        }
        self.lower += self.discount * (bounds.lower - lower);
        self.upper += self.discount * (bounds.upper - upper);
        self.gaps_left_behind += self.discount * bounds.gap() - turn.slack;
    }

    fn jobs_left(&self) -> usize {
        self.left.len()
    }
}

impl<'s> Search<'s> {
    /// Visits each outcome once, until the action meets `goal` or its upper bound has fallen to `hopeless`.
    pub(super) fn visit_outcomes(
        &mut self,
        node: &Node<'_>,
        expansion: &mut Expansion<'s>,
        goal: Goal,
        trust: f64,
        hopeless: f64,
    ) {
        self.rank_claims(node, expansion);
        let from = (node, expansion.action, &*expansion.weights);
        let mut visit = Visit {
            branches: &mut expansion.branches,
            left: &expansion.order,
            rounding: self.store.rounding,
            steps: node.stage.weight,
            discount: expansion.discount,
            goal,
            trust,
            hopeless,
            is_enclosing: self.is_enclosing,
            lower: expansion.lower,
            upper: expansion.upper,
            claims_left: 1.0,
            gaps_left_behind: 0.0,
        };
        self.work_through(node, &mut visit, |search, turn| {
            let narrow = |search: &mut Self, child: &Node<'_>| Some(search.narrow(child, turn.goal));
            let found = if search.meter.exhausted() { None } else { search.descend(from, turn.child, narrow) };
            (turn, found)
        });
    }

    /// Lists the open outcomes with their claims on the room.
    ///
    /// The cheap go first, and pass on what they do not use. An enclosure narrows faster the other way round.
    fn rank_claims(&self, node: &Node<'_>, expansion: &mut Expansion<'_>) {
        let Expansion { branches, order, discount, .. } = expansion;
        let is_open =
            |bounds: &Bounds| bounds.lower < floor(self.store.rounding, node.stage.weight - 1.0, bounds.upper);
        let open = branches.iter().enumerate().filter(|(_, branch)| is_open(&branch.bounds));
        order.clear();
        order.extend(open.map(|(position, branch)| ((*discount * branch.bounds.gap()).sqrt(), position)));
        // A wide gap costs more to close than a narrow one, but less than in proportion. Over many steps, though, a
        // likely outcome that always got less than its probability's share would need ever finer bounds.
        let mass = |position: usize| branches[position].child.mass;
        let (roots, masses) =
            order.iter().fold((0.0, 0.0), |(roots, masses), (root, at)| (roots + root, masses + mass(*at)));
        let by_gap = (STEPS_SHARED_BY_GAP / node.stage.weight).powi(2).min(1.0);
        for (claim, position) in order.iter_mut() {
            *claim = by_gap * *claim / roots + (1.0 - by_gap) * mass(*position) / masses;
        }
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        if self.is_enclosing {
            order.reverse();
        }
    }
}
