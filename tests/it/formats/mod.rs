//! Numbers, models and their files.

mod alpha;
mod beliefs;
mod builder;
mod builtin;
mod json;
mod layers;
mod limits;
mod noise;
mod numbers;
mod other_tools;
mod pomdp;
mod pomdpx;
mod round_trip;
mod rounding;
mod saved;

use evpo::{Blind, Distribution, Index, Limits, LoadOptions, Model, Rational, Solver, load, parse_number, read_model};
use itertools::Itertools;
use proptest::test_runner::{Config, RngSeed};

/// Two states, two actions and three observations, with nothing symmetric.
const LAMP: &str = "\
discount: 0.9
values: reward
states: off on
actions: wait flip
observations: dark dim bright
start: 0.25 0.75
T: wait
1 0
0.1 0.9
T: flip
0.2 0.8
0.7 0.3
O: * : off
0.6 0.4 0
O: * : on
0.1 0.2 0.7
R: wait : on : * : * 3
R: flip : * : * : * -1
";

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn number(text: &str) -> Rational {
    parse_number(text).unwrap()
}

#[track_caller]
fn read(contents: impl AsRef<[u8]>) -> Model {
    read_model("test", contents, &LoadOptions::default()).unwrap_or_else(|error| panic!("{error}"))
}

fn builtin(name: &str, set: &[(&str, &str)]) -> evpo::Result<Model> {
    let set = set.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    load(name, &LoadOptions { set, strict: false })
}

#[track_caller]
fn assert_fails<T>(result: evpo::Result<T>, parts: &[&str]) {
    let Err(error) = result else { panic!("accepted, instead of {parts:?}") };
    assert!(parts.iter().all(|part| error.to_string().contains(part)), "expected {parts:?} in: {error}");
}

#[track_caller]
fn assert_refused(contents: impl AsRef<[u8]>, parts: &[&str]) {
    assert_fails(read_model("test", contents, &LoadOptions::default()), parts);
}

/// `text` with `old`, which it must contain, replaced once.
#[track_caller]
fn edit(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "no `{old}` to replace");
    text.replacen(old, new, 1)
}

/// The first `width` probabilities, between spaces.
fn dense<I: Index>(row: &Distribution<I>, width: usize) -> String {
    (0..width).map(|at| row.probability(I::new(at))).join(" ")
}

/// R(state, action), action by action.
fn rewards(model: &Model) -> String {
    model.actions().iter().cartesian_product(model.states().iter()).map(|(a, s)| model.reward(s, a)).join(" ")
}

/// Q^k of each action at the start.
fn q(model: &Model, horizon: usize, blind: Blind) -> String {
    Solver::new(model, &Limits::none()).action_values(model.start(), horizon, &[blind]).unwrap().q[0].iter().join(" ")
}
