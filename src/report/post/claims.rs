//! The post's claims, each as a predicate over the computed values.

use std::cmp::Ordering;

use itertools::{Itertools, chain};

use super::experiments::{Experiments, HORIZON};
use super::logic::{Claim, Truth, all, at_most, equal, implies, less, not};
use super::published;
use crate::error::Result;
use crate::information::{ActionSolution, Solution, Standing, Verdict};
use crate::number::{Exact, Value};
use crate::output::{Cell, Table};
use crate::report::prose::prose;
use crate::report::study::{Run, Study, epistemic, pragmatic};
use crate::solver::Blind;
use crate::trace::{Label, Step, compare_entropy};

/// The claims that need no episode of the noisy grid.
pub fn claims(experiments: &Experiments) -> Result<Vec<Claim>> {
    let (t_maze, invisible) = (experiments.t_maze.run(), experiments.invisible_goal.run());
    Ok(vec![
        two_epistemic_moves(t_maze)?,
        up_against_down(t_maze)?,
        up_loses_one_step(&experiments.t_maze.study)?,
        paths_are_optimal([t_maze, invisible]),
        two_spikes(invisible),
        cause_of_the_spikes(invisible, &experiments.countdown),
        same_favourites(invisible),
        falls_with_entropy([t_maze, invisible]),
        forever_beats_one([t_maze, invisible]),
        observability(experiments),
    ])
}

pub fn table(claims: &[Claim]) -> Table {
    let mut table = Table::new(["The post says", "Outcome", "Test", "Values"]);
    for claim in claims {
        table.push([claim.statement.into(), claim.outcome().into(), claim.test.clone(), claim.evidence.clone()]);
    }
    table.with_wrapping([Some(0.22), None, Some(0.3), Some(0.28)])
}

pub fn listed<'a>(values: impl IntoIterator<Item = &'a Value>) -> Cell {
    Cell::joined(values.into_iter().cloned().map(Cell::Brief), ", ")
}

/// How entropy changes between two steps.
pub fn entropy_change(before: &Step, after: &Step) -> Option<Ordering> {
    compare_entropy(&after.solution.belief, &before.solution.belief)
}

/// For each step but the last, whether EVPO rises after it only if entropy does.
pub fn rises_only_with_entropy(run: &Run) -> impl Iterator<Item = Truth> {
    let pairs = run.trace.steps.iter().tuple_windows();
    pairs.map(|(a, b)| implies(less(a.evpo(), b.evpo()), entropy_change(a, b).map(Ordering::is_gt)))
}

/// EVPO at each step, up to the first of the equal values at the end.
fn evpo_curve(run: &Run) -> Cell {
    let values = run.trace.steps.iter().map(Step::evpo).collect_vec();
    let settled = values.iter().rposition(|value| Some(value) != values.last()).map_or(1, |at| at + 2);
    listed(values[..settled].iter().copied())
}

fn at_steps(steps: &[usize]) -> String {
    if steps.is_empty() { "no step".to_owned() } else { format!("t = {}", steps.iter().join(", ")) }
}

fn named<'r>(run: &Run, solution: &'r Solution, name: &str) -> Result<&'r ActionSolution> {
    Ok(solution.action(run.model.actions().find(name)?))
}

fn two_epistemic_moves(t_maze: &Run) -> Result<Claim> {
    let (mut truths, mut evidence) = (Vec::new(), Vec::new());
    for (t, step) in t_maze.trace.steps.iter().take(2).enumerate() {
        let down = named(t_maze, &step.solution, "down")?;
        let others = || step.solution.actions.iter().filter(|other| other.action != down.action);
        truths.push(Some(Label::of(down) == Label::Optimal(Verdict::PurelyEpistemic)));
        let lead = down.q.minus(&Value::greatest(others().map(|other| &other.q)));
        let blind_lead = pragmatic(down).minus(&Value::greatest(others().map(pragmatic)));
        evidence.push(prose!("At t = {} it leads by {} in Q and by {} in Q^∞.", t.to_string(), lead, blind_lead));
    }
    Ok(Claim {
        statement: "T-maze: the first two downward moves are purely epistemic.",
        test: prose!("At both steps down is optimal, and has no lead in Q^∞."),
        as_stated: all(truths),
        in_substance: Some(false),
        evidence: Cell::joined(evidence, " "),
    })
}

fn up_against_down(t_maze: &Run) -> Result<Claim> {
    let [up, down] = [named(t_maze, t_maze.start(), "up")?, named(t_maze, t_maze.start(), "down")?];
    let half_a_digit = Value::point(Exact::from_parts(1.into(), 20u8.into()));
    let rounds_to_published = |action: &ActionSolution| {
        at_most(&published::T_MAZE[0].epistemic(action.action).distance(epistemic(action)), &half_a_digit)
    };
    Ok(Claim {
        statement: "T-maze: at the start, up has an epistemic value of 4.1, against 4.5 for down.",
        test: "The exact values round to these. Corrected if only their order holds.".into(),
        as_stated: all([up, down].map(rounds_to_published)),
        in_substance: less(epistemic(up), epistemic(down)),
        evidence: prose!("EQPO^∞ is {} for up and {} for down.", epistemic(up), epistemic(down)),
    })
}

fn up_loses_one_step(study: &Study) -> Result<Claim> {
    let run = &study.run;
    let up = &named(run, run.start(), "up")?.q;
    let shorter = &study.by_horizon[HORIZON - 2];
    let down = &named(run, shorter, "down")?.q;
    Ok(Claim {
        statement: "T-maze: up comes close to down because it only delays down by one step.",
        test: "Q of up equals Q of down with one reward fewer to go.".into(),
        as_stated: equal(up, down),
        in_substance: Some(false),
        evidence: prose!("Q of up at horizon {} is {}. Q of down at {} is {}.", HORIZON, up, shorter.horizon, down),
    })
}

fn paths_are_optimal(runs: [&Run; 2]) -> Claim {
    let loss = Value::greatest(runs.iter().flat_map(|run| &run.trace.steps).map(|step| &step.loss));
    Claim {
        statement: "The paths that it draws in the T-maze and for the invisible goal are the correct behaviour.",
        test: "Every action on both paths is optimal.".into(),
        as_stated: equal(&loss, &Value::ZERO),
        in_substance: Some(false),
        evidence: prose!("The greatest loss against the best action is {}.", loss),
    }
}

/// The steps at which EVPO is above both its neighbours.
fn spikes(run: &Run) -> Vec<usize> {
    let triples = run.trace.steps.iter().map(Step::evpo).tuple_windows();
    triples.positions(|(a, b, c)| all([less(a, b), less(c, b)]) == Some(true)).map(|at| at + 1).collect()
}

fn two_spikes(invisible: &Run) -> Claim {
    let pairs = invisible.trace.steps.iter().tuple_windows();
    let drops = pairs.positions(|(a, b)| entropy_change(a, b) == Some(Ordering::Less)).collect_vec();
    let spikes = spikes(invisible);
    Claim {
        statement: "Invisible goal: EVPO spikes twice, where entropy drops.",
        test: prose!("EVPO^∞ has two peaks, each just before a drop in entropy. Corrected if they lie elsewhere."),
        as_stated: Some(spikes.len() == 2 && spikes == drops),
        in_substance: Some(spikes.len() == 2),
        evidence: format!("It peaks at {}. Entropy drops after {}.", at_steps(&spikes), at_steps(&drops)).into(),
    }
}

fn cause_of_the_spikes(receding: &Run, countdown: &Run) -> Claim {
    let [in_receding, in_countdown] = [receding, countdown].map(|run| !spikes(run).is_empty());
    let [receding, countdown] = [receding, countdown].map(evpo_curve);
    Claim {
        statement: "Invisible goal: the spikes come from nearing a possible goal, or from approximation error.",
        test: "Exact values lack them, or the same path has them however the horizon runs. Corrected if they are \
               real, but need the receding horizon."
            .into(),
        as_stated: Some(!in_receding || in_countdown),
        in_substance: Some(in_receding),
        evidence: prose!("EVPO^∞ is {} with a receding horizon, and {} counting down.", receding, countdown),
    }
}

fn same_favourites(invisible: &Run) -> Claim {
    let favourites = |step: &Step, measure: fn(&ActionSolution) -> &Value| {
        let (actions, best) = (&step.solution.actions, Value::greatest(step.solution.actions.iter().map(measure)));
        actions.iter().positions(|action| *measure(action) == best).collect_vec()
    };
    let pairs = invisible.trace.steps.iter().map(|step| (favourites(step, epistemic), favourites(step, pragmatic)));
    let pairs = pairs.filter(|(epistemic, _)| epistemic.len() < invisible.model.actions().count()).collect_vec();
    let same = pairs.iter().filter(|(epistemic, pragmatic)| epistemic == pragmatic).count();
    let weaker = "Corrected if the two sets only overlap.";
    Claim {
        statement: "Invisible goal: epistemic and pragmatic value favour the same actions.",
        test: prose!("Wherever actions differ in EQPO^∞, the same ones are best in it and in Q^∞. {}", weaker),
        as_stated: Some(same > 0 && same == pairs.len()),
        in_substance: Some(!pairs.is_empty() && pairs.iter().all(|(a, b)| a.iter().any(|action| b.contains(action)))),
        evidence: format!("They are the same at {same} of the episode's {} such steps.", pairs.len()).into(),
    }
}

fn falls_with_entropy(runs: [&Run; 2]) -> Claim {
    let pairs = runs.iter().flat_map(|run| run.trace.steps.iter().tuple_windows());
    let falls = all(pairs.map(|(a, b)| implies(entropy_change(a, b).map(Ordering::is_lt), less(b.evpo(), a.evpo()))));
    let evidence = |run: &Run| {
        let rises = at_steps(&rises_only_with_entropy(run).positions(|truth| truth == Some(false)).collect_vec());
        prose!("In {} it is {}, and rises after {} though entropy does not.", run.model.name(), evpo_curve(run), rises)
    };
    let weaker = "Corrected if only the first holds.";
    Claim {
        statement: "T-maze and invisible goal: EVPO falls with entropy.",
        test: prose!("EVPO^∞ falls whenever entropy does, and rises only if entropy does. {}", weaker),
        as_stated: all(runs.into_iter().flat_map(rises_only_with_entropy).chain([falls])),
        in_substance: falls,
        evidence: Cell::joined(runs.map(evidence), " "),
    }
}

fn forever_beats_one(runs: [&Run; 2]) -> Claim {
    const ONE: Cell = Cell::Symbol("EQPO", Blind::Steps(1));
    let zero = Value::ZERO;
    let after_one = runs.map(|run| {
        let start = run.start();
        Value::greatest(start.actions.iter().filter_map(|action| start.eqpo_at(action.action, Blind::Steps(1))))
    });
    let optimal = |action: &&ActionSolution| action.standing == Standing::Optimal;
    let forever = runs.map(|run| Value::greatest(run.start().actions.iter().filter(optimal).map(epistemic)));
    let evidence = |at: usize| {
        prose!("In {}, {} is at most {} and EQPO^∞ is {}.", runs[at].model.name(), ONE, &after_one[at], &forever[at])
    };
    Claim {
        statement: "k = ∞ is a better measure than k = 1.",
        test: prose!("At both starts {} is 0 for every action, but the best action's EQPO^∞ is not.", ONE),
        as_stated: all(chain!(after_one.iter().map(|v| equal(v, &zero)), forever.iter().map(|v| not(equal(v, &zero))))),
        in_substance: Some(false),
        evidence: Cell::joined([0, 1].map(evidence), " "),
    }
}

fn observability(experiments: &Experiments) -> Claim {
    let steps = [experiments.noisy_revealing, experiments.t_maze.revealing, experiments.invisible_goal.revealing];
    let [noisy, t_maze, invisible] = steps.map(|m| m.unwrap_or(usize::MAX));
    let [a, b, c] = steps.map(|m| m.map_or("none".to_owned(), |m| m.to_string()));
    Claim {
        statement: "The noisy grid is more observable than the T-maze and the invisible goal.",
        test: "It needs the fewest steps m to be m-step weakly revealing.".into(),
        as_stated: Some(noisy < t_maze.min(invisible)),
        in_substance: Some(false),
        evidence: format!("m is {a} for noisy-grid (σ = 1), {b} for t-maze and {c} for invisible-goal.").into(),
    }
}
