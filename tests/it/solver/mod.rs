//! The solver against the naive reference, the laws of information, and its limits.

mod fast_paths;
mod graph;
mod infinite;
mod invariants;
mod layered;
mod limits;
mod random;
mod shapes;
mod sweeps;
mod threads;

use evpo::{ActionValues, Belief, Blind, Config, Horizon, Limits, Model, Rational, Solver, Technique};
use proptest::test_runner::{Config as ProptestConfig, RngSeed};

const ALL_KINDS: [Blind; 4] = [Blind::NEVER, Blind::Steps(1), Blind::Steps(2), Blind::Forever];

/// The same cases on every run.
/// `EVPO_SEED` picks other cases, and ten times as many. `EVPO_CASES` says how many.
fn seeded(cases: u32) -> ProptestConfig {
    let [seed, given] = ["EVPO_SEED", "EVPO_CASES"].map(|name| std::env::var(name).ok().map(|n| n.parse().unwrap()));
    ProptestConfig {
        cases: given.map_or(if seed.is_some() { 10 * cases } else { cases }, |given| given as u32),
        rng_seed: RngSeed::Fixed(seed.unwrap_or(2023)),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    }
}

fn exact(values: &ActionValues) -> Vec<Vec<Rational>> {
    assert_eq!(values.stop, None);
    values.q.iter().map(|row| row.iter().map(|value| value.exact().unwrap()).collect()).collect()
}

/// Q^k at the start, indexed `[k][action]`.
fn solve(model: &Model, horizon: usize, blind: &[Blind]) -> Vec<Vec<Rational>> {
    exact(&Solver::new(model, &Limits::none()).action_values(model.start(), horizon, blind).unwrap())
}

/// Solves, and has the checker confirm the result. That is an independent value where the reference cannot reach.
fn solve_and_check(model: &Model, horizon: usize, blind: &[Blind], limits: &Limits) -> ActionValues {
    ask_and_check(&mut Solver::new(model, limits), horizon, blind)
}

/// A solver that has only the search, and no graph of beliefs.
fn searching<'m>(model: &'m Model, limits: &Limits) -> Solver<'m> {
    Solver::with_config(model, limits, Config::default().without(Technique::BeliefGraph))
}

fn ask_and_check(solver: &mut Solver, horizon: impl Into<Horizon>, blind: &[Blind]) -> ActionValues {
    ask_at(solver, solver.model().start(), horizon, blind)
}

fn ask_at(solver: &mut Solver, belief: &Belief, horizon: impl Into<Horizon>, blind: &[Blind]) -> ActionValues {
    let (model, mut certificate) = (solver.model(), Vec::new());
    let values = solver.certify(belief, horizon, blind, &mut certificate).unwrap();
    let proved = evpo::checker::check(certificate.as_slice(), 1 << 32).unwrap();
    assert_eq!(proved.claims.len(), blind.len() * model.actions().count());
    for claim in &proved.claims {
        let k = blind.iter().position(|k| *k == claim.blind.map_or(Blind::Forever, Blind::Steps)).unwrap();
        let value = &values.q[k][claim.action];
        assert_eq!(
            (claim.lower.to_string(), claim.upper.to_string()),
            (value.lower().to_string(), value.upper().to_string())
        );
    }
    values
}

fn builtin(name: &str) -> Model {
    evpo::load(name, &evpo::LoadOptions::default()).unwrap()
}
