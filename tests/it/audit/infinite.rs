//! Audits over an infinite horizon.

use evpo::audit::Hint;
use evpo::{
    Action, Agent, AgentSettings, Answer, Audit, Auditor, Check, Horizon, Index, Limits, Model, ModelBuilder, Question,
    Sense, Stop, Value,
};
use itertools::Itertools;

use super::{builtin, number};
use crate::support::{Folder, evpo};

const TIGER: &str = "4063900/209789";

/// The optimal controller for tiger: it opens a door once one side has been heard twice more than the other.
const GRAPH: &str = "0 0 1 2\n1 0 3 0\n2 0 0 4\n3 2 0 0\n4 1 0 0\n";

/// The same policy, by its belief.
fn optimal(question: &Question) -> evpo::Result<Answer> {
    let left = question.probabilities()[0];
    Ok(Answer::action(Action::new(if left < 0.05 { 1 } else { 2 * usize::from(left > 0.95) })))
}

/// One state, and actions that cost 1 and 4.
fn two_prices(discount: &str) -> Model {
    let mut builder = ModelBuilder::with_counts(1, 2, 1).unwrap();
    for (action, cost) in [(0, 1), (1, 4)] {
        builder.transition(0, action, 0, 1).unwrap().emission(action, 0, 0, 1).unwrap();
        builder.reward(0, action, cost).unwrap();
    }
    builder.sense(Sense::Cost);
    builder.build().unwrap().with_terminal_values([[500]]).unwrap().with_discount(discount).unwrap()
}

fn for_ever(model: &Model) -> Auditor<'_> {
    Auditor::new(model, Horizon::Infinite)
}

#[track_caller]
fn assert_near<'a>(value: impl Into<Option<&'a Value>>, truth: &str, precision: &str) {
    let value = value.into().expect("the value is defined");
    assert!(value.contains(&number(truth)), "{truth} is not in {value}");
    assert!(value.upper() - value.lower() <= number(precision), "{value} is wider than {precision}");
}

#[test]
fn a_converged_policy_is_asked_once_at_each_belief_and_has_no_regret() {
    let (tiger, mut asked) = (builtin("tiger"), Vec::new());
    let mut policy = |question: &Question| {
        assert_eq!((question.horizon(), question.steps_left), (Horizon::Infinite, usize::MAX));
        asked.push(question.belief.clone());
        optimal(question)
    };
    let audit = for_ever(&tiger).policy(&mut policy).unwrap();
    assert!(asked.len() == 5 && asked.iter().all_unique());
    assert_near(&audit.optimal_value, TIGER, "1e-9");
    assert_near(&audit.policy_value, TIGER, "1e-9");
    assert_near(&audit.regret, "0", "1e-9");
    assert_eq!((audit.stop, audit.is_partial), (Some(Stop::Precision), false));
    assert_eq!([audit.check(&number("1e-9")), audit.check(&number("0"))], [Check::Pass, Check::Undecided]);
}

#[test]
fn a_policy_that_never_repeats_is_followed_as_far_as_the_precision_needs() {
    let tiger = builtin("tiger").with_discount("1/2").unwrap();
    let audit = |precision| {
        let auditor = Auditor { limits: Limits { precision, ..Limits::none() }, ..for_ever(&tiger) };
        auditor.policy(&mut |_: &Question| Ok(Answer::action(Action::new(0))))
    };
    let (coarse, fine) = (audit(Some(0.01)).unwrap(), audit(None).unwrap());
    assert_near(&coarse.policy_value, "-2", "0.01");
    assert_near(&fine.policy_value, "-2", "1e-9");
    assert!(coarse.beliefs_audited < fine.beliefs_audited && fine.notes[0].contains("weigh too little"));
    assert!(audit(Some(0.0)).is_err());
}

#[test]
fn a_limit_leaves_a_true_enclosure_and_outranks_the_precision() {
    let tiger = builtin("tiger");
    let auditor = Auditor { by_history: true, limits: Limits::work(5_000), ..for_ever(&tiger) };
    let audit = auditor.policy(&mut optimal).unwrap();
    assert_eq!((audit.stop, audit.is_partial), (Some(Stop::WorkLimit), true));
    assert!(audit.policy_value.unwrap().contains(&number(TIGER)));
}

#[test]
fn a_stochastic_policy_for_costs_has_its_mean_and_terminal_values_do_not_count() {
    for (discount, value, regret) in [("0", "3", "2"), ("3/4", "12", "8")] {
        let model = two_prices(discount);
        let mut policy = |_: &Question| Answer::probabilities(model.actions().iter().zip(["1/3", "2/3"]));
        let audit = for_ever(&model).policy(&mut policy).unwrap();
        assert_near(&audit.policy_value, value, "1e-9");
        assert_near(&audit.regret, regret, "1e-9");
    }
}

#[test]
fn other_beliefs_are_asked_about_without_changing_the_value() {
    let tiger = builtin("tiger").with_discount("1/2").unwrap();
    let also_at = vec![(tiger.belief([(0, "1/3"), (1, "2/3")]).unwrap(), Horizon::Infinite)];
    let plain = for_ever(&tiger).policy(&mut optimal).unwrap();
    let wide = Auditor { all_beliefs: true, also_at, ..for_ever(&tiger) }.policy(&mut optimal).unwrap();
    assert!(wide.beliefs_audited > 50);
    let (plain, wide) = (plain.policy_value.unwrap(), wide.policy_value.unwrap());
    assert!(plain.lower() <= wide.upper() && wide.lower() <= plain.upper());
    assert!(wide.upper() - wide.lower() <= number("1e-9"));
}

#[test]
fn a_controller_passes_a_tolerance_unless_that_is_below_the_precision() {
    let folder = Folder::new().with("tiger.pg", GRAPH);
    let run = |options| folder.evpo(&format!("audit tiger -H inf --graph tiger.pg --start-node 0 {options}"));
    let passed = run("--tolerance 1e-9 --format json");
    let audit = passed.json(0);
    assert_eq!([&audit["horizon"], &audit["decision_loss"]["worst_at"]["steps_left"]], ["inf"; 2]);
    assert_eq!((audit["check"].as_str(), passed.stderr.as_str()), (Some("pass"), ""));
    let open = run("--tolerance 0");
    assert!(open.exits(3).contains("UNDECIDED: the precision") && open.stderr.contains("smaller --precision"));
}

#[test]
fn the_values_in_every_kind_of_file_are_compared_with_infinite_ones() {
    // Each claims 20 for opening the left door, which leads back to the start.
    let vector = "1\n20 20\n";
    let folder = Folder::new().with("lone.alpha", vector).with("run.alpha1", vector);
    let folder = folder.with("q.csv", "steps_left,belief,v,chosen\nInf,uniform,20,open-left\n").with(
        "p.policy",
        r#"<Policy><AlphaVector vectorLength="2" numObsValue="1">
           <Vector action="1" obsValue="0">20 20</Vector></AlphaVector></Policy>"#,
    );
    for solver in ["-H inf --alpha lone.alpha", "-H inf --alpha run.alpha1", "-H inf --policy p.policy", "--q q.csv"] {
        let audit = folder.evpo(&format!("audit tiger {solver} --format json")).json(0);
        let value = |value: &serde_json::Value| {
            let [lower, upper] =
                ["lower", "upper"].map(|end| number(value.get(end).unwrap_or(value).as_str().unwrap()));
            Value::new(&lower, &upper).unwrap()
        };
        assert_near(&value(&audit["value_error"]["v"]["worst"]), "131880/209789", "1e-9");
        assert_near(&value(&audit["policy_value"]), "-900", "1e-9");
        assert!(audit.get("infinite_horizon").is_none());
    }
}

#[test]
fn a_table_that_stops_short_has_no_regret() {
    let folder = Folder::new().with("q.csv", "history,chosen\n,listen\nlisten:tiger-left,listen\n");
    let audit = folder.evpo("audit tiger -H inf --q q.csv --format json").json(0);
    assert!(audit.get("regret").is_none() && audit["beliefs_audited"] == 2);
    assert!(audit["notes"][0].as_str().unwrap().contains("after listen:tiger-right, with an infinite horizon"));
}

#[cfg(unix)]
#[test]
fn a_program_is_told_that_the_steps_left_are_infinite() {
    let script = r#"while read -r question; do echo "$question" >> asked; echo '{"action": 1}'; done"#;
    let folder = Folder::new().with("solver.sh", script);
    folder.evpo("audit tiger -H inf --exec 'sh solver.sh'").ok();
    assert_eq!(serde_json::from_str::<serde_json::Value>(&folder.read("asked")).unwrap()["steps_left"], "inf");
}

#[test]
fn every_agent_plays() {
    let maze = builtin("t-maze").with_discount("1/2").unwrap();
    let settings = AgentSettings { depth: 3, ..AgentSettings::default() };
    for agent in Agent::ALL {
        let audit = for_ever(&maze).policy(&mut *agent.policy(&maze, &settings, &Limits::none()).unwrap()).unwrap();
        let regret = audit.regret.unwrap();
        assert!(!audit.is_partial && regret.upper() - regret.lower() <= number("1e-9"), "{agent:?}");
    }
    evpo("audit tiger -H inf --discount 0.99999 --agent qmdp").refused(&["would not settle", "finite horizon"]);
}

#[test]
fn agents_estimate_infinite_horizon_values() {
    let audit = |agent: Agent, model: &Model| -> Audit {
        let mut policy = agent.policy(model, &AgentSettings::default(), &Limits::none()).unwrap();
        for_ever(model).policy(&mut *policy).unwrap()
    };
    // With nothing hidden, QMDP is exact, and LSVI is but for its ridge.
    for (agent, tolerance) in [(Agent::Qmdp, "1e-9"), (Agent::Lsvi, "1e-3")] {
        assert_eq!(audit(agent, &two_prices("3/4")).check(&number(tolerance)), Check::Pass, "{agent:?}");
    }
    assert_eq!(audit(Agent::OpenLoop, &builtin("tiger").with_discount("3/4").unwrap()).hints, [Hint::OpenLoop]);
}
