//! Each built-in agent behaves as its method is known to.

use evpo::audit::{Hint, Quantity};
use evpo::{Agent, AgentSettings, Audit, Auditor, Blind, Limits, Model};

use super::evaluation::random_model;
use super::{builtin, exact, number};
use crate::support::evpo;

fn audit(agent: Agent, model: &Model, horizon: usize, settings: &AgentSettings) -> Audit {
    Auditor::new(model, horizon).policy(&mut *agent.policy(model, settings, &Limits::none()).unwrap()).unwrap()
}

fn regret(agent: Agent, model: &Model, horizon: usize, settings: &AgentSettings) -> evpo::Rational {
    exact(&audit(agent, model, horizon, settings).regret)
}

#[test]
fn agents_that_do_not_value_information_never_fetch_the_cue() {
    let maze = builtin("t-maze");
    for agent in [Agent::Qmdp, Agent::OpenLoop] {
        assert_eq!(regret(agent, &maze, 10, &AgentSettings::default()), number("5"), "{agent:?}");
    }
    assert_eq!(audit(Agent::OpenLoop, &maze, 10, &AgentSettings::default()).hints, [Hint::OpenLoop]);
}

#[test]
fn qmdp_assumes_that_the_state_will_be_known() {
    // It takes listening in tiger at h = 2 for −1 + 0.95 × 10, and Q is −1.95.
    let error = &audit(Agent::Qmdp, &builtin("tiger"), 2, &AgentSettings::default()).value_errors[0];
    assert!((error.worst.approximate().0 - 10.45).abs() < 1e-12);
}

#[test]
fn switching_runs_from_optimal_to_open_loop() {
    for model in (0..12).map(random_model) {
        let at = |threshold| AgentSettings { threshold: number(threshold), ..Default::default() };
        assert_eq!(regret(Agent::Switching, &model, 3, &at("-1")), number("0"));
        assert_eq!(regret(Agent::Switching, &model, 3, &at("1000")), regret(Agent::OpenLoop, &model, 3, &at("0")));
    }
}

#[test]
fn active_inference_without_information_gain_is_plain_planning() {
    let settings = AgentSettings { information_weight: 0.0, ..Default::default() };
    for model in (0..12).map(random_model) {
        assert_eq!(regret(Agent::Sophisticated, &model, 3, &settings), number("0"));
        assert_eq!(regret(Agent::ActiveInference, &model, 3, &settings), regret(Agent::OpenLoop, &model, 3, &settings));
    }
}

#[test]
fn information_gain_is_the_mutual_information() {
    // At 0.95 and h = 1, opening is worth 4.5 and listening −1 + w·I, with I = H(0.815) − H(0.85) = 0.056182 nats.
    let chosen = |weight| {
        let line = format!("audit tiger -H 1 --belief 0.95,0.05 --agent sophisticated --information-weight {weight}");
        evpo(&format!("{line} --format json")).json(0)["policy_value"].clone()
    };
    assert_eq!([chosen(97.8), chosen(98.0)], ["9/2", "-1"]);
}

#[test]
fn lsvi_is_seeded_and_improves_with_samples() {
    let maze = builtin("t-maze");
    let errors = |seed, samples| {
        let audit = audit(Agent::Lsvi, &maze, 7, &AgentSettings { seed, samples, ..Default::default() });
        audit.value_errors.iter().map(|error| (error.quantity, error.worst.approximate().0)).collect::<Vec<_>>()
    };
    let (rough, fine) = (errors(1, 5), errors(1, 20_000));
    assert_eq!(rough, errors(1, 5));
    assert_ne!(rough, errors(2, 5));
    let quantities = [Quantity::PLAIN_Q, Quantity::Q(Blind::Forever), Quantity::Eqpo(Blind::Forever)];
    assert!(fine.iter().map(|(quantity, _)| *quantity).eq(quantities));
    assert!(fine.iter().all(|(_, worst)| *worst < 0.2), "{fine:?}");
}

#[test]
fn every_agent_is_optimal_for_one_step_without_information_gain() {
    let settings = AgentSettings { information_weight: 0.0, ..Default::default() };
    let plain = (0..21).map(random_model).filter(|model| model.terminal_values().is_empty());
    for (model, agent) in itertools::iproduct!(plain, Agent::ALL) {
        assert_eq!(regret(agent, &model, 1, &settings), number("0"), "{agent:?}");
    }
}

#[test]
fn bad_names_and_settings_are_refused() {
    evpo("audit tiger --agent qmpd").refused(&["did you mean `qmdp`"]);
    evpo("audit tiger --agent sophisticated --depth 100000").refused(&["depth", "200"]);
    evpo("audit tiger --agent lsvi --samples 0").refused(&["samples"]);
    evpo("audit tiger").refused(&["--q", "--exec"]);
    evpo("audit tiger --agent qmdp --tolerance -1").refused(&["negative"]);
}
