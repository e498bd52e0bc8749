//! Which actions are optimal, and where their lead comes from. Values here are gains, so more is better.

use std::fmt;

use crate::number::{Exact, Value};

/// What is proved about an action's place among the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Standing {
    /// No action is better.
    Optimal,
    /// The enclosures are too wide to tell.
    PossiblyOptimal,
    /// Some action is better.
    Suboptimal,
}

impl Standing {
    /// The name in CSV, such as `possibly-optimal`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Optimal => "optimal",
            Self::PossiblyOptimal => "possibly-optimal",
            Self::Suboptimal => "suboptimal",
        }
    }
}

/// Where an optimal action's lead comes from.
///
/// L is its Q less the best Q of the actions that are not optimal, and L^∞ is the same difference in Q^∞.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// L^∞ ≤ 0.
    PurelyEpistemic,
    /// L^∞ ≥ L.
    PurelyPragmatic,
    /// 0 < L^∞ < L.
    Mixed,
    /// Every action is optimal.
    Indifferent,
    /// The enclosures are too wide to tell.
    Undecided,
}

impl Verdict {
    /// The name in JSON and CSV, such as `purely-epistemic`. `Display` gives the same words with a space.
    pub fn name(self) -> &'static str {
        match self {
            Self::PurelyEpistemic => "purely-epistemic",
            Self::PurelyPragmatic => "purely-pragmatic",
            Self::Mixed => "mixed",
            Self::Indifferent => "indifferent",
            Self::Undecided => "undecided",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name().replace('-', " "))
    }
}

/// Each action's standing, given its Q and V, the best of them.
pub(super) fn standings(q: &[Value], v: &Value) -> Vec<Standing> {
    let may_exceed_v = q.iter().filter(|q| q.upper > v.lower).count();
    let standing = |q: &Value| {
        let rivals = may_exceed_v - usize::from(q.upper > v.lower);
        match (q.upper < v.lower, q.lower == v.lower && rivals == 0) {
            (true, _) => Standing::Suboptimal,
            (_, true) => Standing::Optimal,
            _ => Standing::PossiblyOptimal,
        }
    };
    q.iter().map(standing).collect()
}

/// The verdict on each action that may be optimal. Without Q^∞ there is none, unless every action is optimal.
pub(super) fn verdicts(standings: &[Standing], q: &[Value], q_forever: Option<&[Value]>) -> Vec<Option<Verdict>> {
    if standings.iter().all(|standing| *standing == Standing::Optimal) {
        return vec![Some(Verdict::Indifferent); q.len()];
    }
    let Some(q_forever) = q_forever else { return vec![None; q.len()] };
    let best_suboptimal = |values: &[Value]| {
        let others = values.iter().zip(standings).filter(|(_, standing)| **standing == Standing::Suboptimal);
        Value::greatest(others.map(|(q, _)| q))
    };
    // A lead is over the actions that are not optimal, so it is unknown while any standing is.
    let settled = !standings.contains(&Standing::PossiblyOptimal);
    let rivals = settled.then(|| (best_suboptimal(q), best_suboptimal(q_forever)));
    let verdict = |action: usize| match &rivals {
        Some((rival, rival_forever)) => judge(&q[action].minus(rival), &q_forever[action].minus(rival_forever)),
        None => Verdict::Undecided,
    };
    (0..q.len()).map(|action| (standings[action] != Standing::Suboptimal).then(|| verdict(action))).collect()
}

fn judge(lead: &Value, blind_lead: &Value) -> Verdict {
    if blind_lead.upper <= Exact::ZERO {
        Verdict::PurelyEpistemic
    } else if blind_lead.lower >= lead.upper {
        Verdict::PurelyPragmatic
    } else if blind_lead.lower > Exact::ZERO && blind_lead.upper < lead.lower {
        Verdict::Mixed
    } else {
        Verdict::Undecided
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    fn outcome(q: &[(i8, i8)], q_forever: &[(i8, i8)]) -> Vec<(Standing, Option<Verdict>)> {
        let values =
            |bounds: &[(i8, i8)]| bounds.iter().map(|&(l, u)| Value::between(l.into(), u.into())).collect_vec();
        let q = values(q);
        let standings = standings(&q, &Value::greatest(&q));
        let verdicts = verdicts(&standings, &q, Some(&values(q_forever)));
        standings.into_iter().zip(verdicts).collect()
    }

    #[test]
    fn a_wide_enclosure_can_still_decide() {
        let decided = outcome(&[(5, 9), (0, 4)], &[(0, 1), (1, 2)]);
        assert_eq!(decided, [(Standing::Optimal, Some(Verdict::PurelyEpistemic)), (Standing::Suboptimal, None)]);
        let may_tie = outcome(&[(5, 9), (0, 5)], &[(0, 1), (1, 2)]);
        let undecided = Some(Verdict::Undecided);
        assert_eq!(may_tie, [(Standing::Optimal, undecided), (Standing::PossiblyOptimal, undecided)]);
    }

    #[test]
    fn whatever_enclosures_decide_holds_for_all_values_within_them() {
        let enclosures = [(0, 0), (1, 1), (2, 2), (0, 1), (1, 3)];
        for bounds in std::iter::repeat_n(enclosures, 6).multi_cartesian_product() {
            let claims = outcome(&bounds[..3], &bounds[3..]);
            for truth in bounds.iter().map(|&(l, u)| (l..=u).map(|x| (x, x))).multi_cartesian_product() {
                for (claim, fact) in claims.iter().zip(outcome(&truth[..3], &truth[3..])) {
                    assert!(claim.0 == fact.0 || claim.0 == Standing::PossiblyOptimal, "{bounds:?} {truth:?}");
                    assert!(claim.1 == fact.1 || claim.1 == Some(Verdict::Undecided), "{bounds:?} {truth:?}");
                }
            }
        }
    }
}
