//! Every command ends at a small work limit, on models of awkward shapes. A run that hangs fails its test.

use itertools::Itertools;

use crate::support::Folder;

const COMMANDS: [&str; 13] = [
    "solve",
    "solve --certificate proof",
    "enumerate --format csv",
    "describe",
    "trace --steps 2",
    "report --steps 2 --out report",
    "audit --agent qmdp --all-beliefs",
    "audit --agent qmdp --values infinite",
    "audit --agent open-loop",
    "audit --agent switching",
    "audit --agent active-inference",
    "audit --agent sophisticated",
    "audit --agent lsvi",
];

/// Runs each command at a moderate horizon, and those that take any horizon at the longest too.
fn sweep(model: &str) {
    let folder = Folder::new().with("model", model);
    let longest = [COMMANDS[0], COMMANDS[3], COMMANDS[6]].map(|command| (command, evpo::MAX_HORIZON));
    for (command, horizon) in COMMANDS.map(|command| (command, 24)).into_iter().chain(longest) {
        let run = folder.evpo(&format!("{command} model -H {horizon} --work-limit 300 --memory-limit 500M"));
        let is_at_a_limit = run.code == 3 && run.stderr.contains("limit");
        assert!((run.code == 0 || is_at_a_limit) && !run.stdout.is_empty(), "{command} at {horizon}: {}", run.stderr);
    }
}

#[test]
fn one_state() {
    let rewards = (0..100).map(|action| format!("R: {action} : * : * : * {action}")).join("\n");
    sweep(&format!("discount: 0.999999 states: 1 actions: 100 observations: 1 T: * identity O: * uniform {rewards}"));
}

#[test]
fn thousands_of_actions_that_tie() {
    let rewards = (0..2000).map(|action| format!("R: {action} : {} : * : * 1", action % 2)).join("\n");
    sweep(&format!(
        "discount: 0.95 states: 2 actions: 2000 observations: 2 T: * identity O: * 0.8 0.2 0.3 0.7 {rewards}"
    ));
}

/// Only the middle state's likelihoods differ, so the first and the last tell no two observations apart.
fn many_observations(count: usize) -> String {
    let row = (1..=count).map(|weight| format!("{weight}/{}", count * (count + 1) / 2)).join(" ");
    format!(
        "discount: 0.9 states: 3 actions: 2 observations: {count} T: * identity O: * uniform O: * : 1 {row}
         R: 0 : 0 : * : * 1 R: 1 : 1 : * : * 1"
    )
}

#[test]
fn thousands_of_observations() {
    sweep(&many_observations(3000));
}

#[test]
fn observations_are_told_apart_in_linear_time() {
    let folder = Folder::new().with("model", many_observations(300_000));
    let solution = folder.evpo("solve model -H 2 --blind inf --work-limit 1e8 --format json").json(0);
    assert_eq!(solution["v_blind"]["inf"], "19/30");
}

#[test]
fn long_numbers() {
    // Powers of different primes have no common factor, so no number ever gets shorter.
    let row = |prime: u8| {
        let (weight, total) =
            (num_bigint::BigUint::from(prime).pow(1500), num_bigint::BigUint::from(prime).pow(1500) * 3u8 + 1u8);
        format!("{weight}/{total} {}/{total}", &total - &weight)
    };
    let [a, b, c, d, e] = [3, 5, 7, 11, 13].map(row);
    let discount = e.split(' ').next_back().unwrap();
    let reversed = |row: &str| row.split(' ').rev().join(" ");
    sweep(&format!(
        "discount: {discount} states: 2 actions: 2 observations: 2 T: * {a} {} O: * {c} {} R: 0 : 0 : * : * 1 R: 1 : 1 : * : * 1",
        reversed(&b),
        reversed(&d)
    ));
}

#[test]
fn a_long_replay_is_checked_without_growing_numbers() {
    let tiger = evpo::load("tiger", &Default::default()).unwrap();
    let history = evpo::History::parse(&tiger, &["listen:tiger-left"; 100_000].join(",")).unwrap();
    let trace = crate::support::unless_it_hangs(move || {
        let limits = evpo::Limits::none();
        limits.monitor.interrupt();
        let episode = evpo::trace::Episode {
            course: evpo::trace::Course::Recorded(history, None),
            ..evpo::trace::Episode::new(2)
        };
        evpo::Solver::new(&tiger, &limits).trace(tiger.start(), &episode).unwrap()
    });
    assert_eq!((trace.steps.len(), trace.stop), (1, Some(evpo::Stop::Interrupted)));
}

#[test]
fn a_model_too_large_for_the_memory_limit_is_refused_before_it_is_built() {
    let wide = "states: 1000000 actions: 1 observations: 1 T: * identity O: * uniform";
    let dense = "states: 3000 actions: 1 observations: 1 T: * uniform O: * uniform";
    for (model, command) in [wide, dense].into_iter().cartesian_product(&COMMANDS[..7]) {
        let run = Folder::new().with("model", model).evpo(&format!("{command} model -H 2 --memory-limit 50M"));
        run.refused(&["past the memory limit"]);
    }
}
