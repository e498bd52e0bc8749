//! The post's claims about the noisy grid, where values may be enclosures.

use std::cmp::Ordering;

use itertools::Itertools;

use super::claims::{entropy_change, listed, rises_only_with_entropy};
use super::experiments::{SHOWN_SIGMA, SIGMAS};
use super::logic::{Claim, all, implies, least, less};
use crate::information::ActionSolution;
use crate::number::Value;
use crate::output::Cell;
use crate::report::prose::prose;
use crate::report::study::{Run, epistemic, pragmatic};
use crate::trace::Step;

/// `runs` has an episode for each σ, and `others` those of the T-maze and the invisible goal.
pub fn claims(runs: &[Run], others: [&Run; 2]) -> [Claim; 3] {
    [actions_differ_little(&runs[SHOWN_SIGMA], others), falls_with_entropy(runs), smaller_gap(runs, others)]
}

/// The greatest `measure` of an action at `step`, less the least.
fn spread(step: &Step, measure: fn(&ActionSolution) -> &Value) -> Value {
    let values = step.solution.actions.iter().map(measure);
    Value::greatest(values.clone()).distance(&least(values))
}

/// The post sets no threshold for "little", so this makes the two comparisons that it does.
fn actions_differ_little(run: &Run, others: [&Run; 2]) -> Claim {
    let spreads = |measure| run.trace.steps.iter().map(|step| spread(step, measure)).collect_vec();
    let (in_epistemic, in_pragmatic) = (spreads(epistemic), spreads(pragmatic));
    let (widest, others) =
        (Value::greatest(&in_epistemic), others.map(|other| spread(&other.trace.steps[0], epistemic)));
    let pragmatic_decides = all(in_epistemic.iter().zip(&in_pragmatic).map(|(small, large)| less(small, large)));
    Claim {
        statement: "Noisy grid: actions differ little in epistemic value.",
        test: prose!(
            "At every step with σ = {}, the spread of EQPO^∞ over the actions is below that of Q^∞, and below its \
             spread at the start of the other two. Corrected if only the first holds.",
            SIGMAS[SHOWN_SIGMA]
        ),
        as_stated: all([pragmatic_decides, less(&widest, &least(&others))]),
        in_substance: pragmatic_decides,
        evidence: prose!(
            "Its widest spread is {}. The narrowest of Q^∞ is {}. In the other two it is {}.",
            Cell::Brief(widest),
            Cell::Brief(least(&in_pragmatic)),
            Cell::joined(&others, " and ")
        ),
    }
}

fn falls_with_entropy(runs: &[Run]) -> Claim {
    let first = runs.iter().map(|run| &run.trace.steps[0]).collect_vec();
    let last = runs.iter().filter_map(|run| run.trace.steps.last()).collect_vec();
    let ends_lower =
        |(a, b): (&&Step, &&Step)| implies(entropy_change(a, b).map(Ordering::is_lt), less(b.evpo(), a.evpo()));
    let [starts, ends] = [&first, &last].map(|steps| listed(steps.iter().map(|step| step.evpo())));
    let truths = runs.iter().flat_map(rises_only_with_entropy).collect_vec();
    let exceptions = truths.iter().filter(|truth| **truth == Some(false)).count();
    let exceptions =
        format!("After {exceptions} of {} steps it is proved to rise though entropy does not.", truths.len());
    let in_substance = all(first.iter().zip(&last).map(ends_lower));
    let weaker = "Corrected if only the first holds.";
    Claim {
        statement: "Noisy grid: EVPO falls with entropy.",
        test: prose!("At every σ, EVPO^∞ ends lower if entropy does, and rises only if entropy does. {}", weaker),
        as_stated: all(truths.into_iter().chain([in_substance])),
        in_substance,
        evidence: prose!("For σ = {} it starts at {} and ends at {}. {}", SIGMAS.join(", "), starts, ends, exceptions),
    }
}

fn smaller_gap(runs: &[Run], others: [&Run; 2]) -> Claim {
    let noisy = Value::greatest(runs.iter().flat_map(|run| &run.trace.steps).map(Step::evpo));
    let others = others.map(|run| run.trace.steps[0].evpo());
    Claim {
        statement: "Observations are worth less in the noisy grid than in the other two.",
        test: prose!("EVPO^∞ at every step and σ is below its value at the start of each of the others."),
        as_stated: all(others.map(|other| less(&noisy, other))),
        in_substance: Some(false),
        evidence: prose!("The greatest is {}, against {} and {}.", Cell::Brief(noisy), others[0], others[1]),
    }
}
