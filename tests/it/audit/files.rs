//! pomdp-solve's and SARSOP's files.

use serde_json::json;

use crate::support::Folder;

/// Peeking costs 1 and shows the side. A guess costs 0 if right and 6 if wrong. V_1 = V_2 = 1 at the start.
const COIN: &str = "\
values: cost  discount: 1  states: heads tails  actions: peek say-heads say-tails  observations: h t none
T: * identity
O: * : * : none 1
O: peek 1 0 0  0 1 0
R: peek : * : * : * 1  R: say-heads : tails : * : * 6  R: say-tails : heads : * : * 6
";
const ALPHA_1: &str = "0\n-1 -1\n\n1\n0 -6\n\n2\n-6 0\n";
const ALPHA_2: &str = "1\n0 -12\n\n0\n-1 -1\n\n2\n-12 0\n";
const GRAPH_1: &str = "0 0  0 0 -\n1 1  - - 0\n2 2  X X 0\n";
const GRAPH_2: &str = "0 1  - - 1\n1 0  1 2 -\n2 2  - - 2\n";

/// A hidden side and a fully observed colour. Heads pays 16 on red, and tails 8 on blue, if it is called.
pub const COLOURS: &str = r#"<?xml version="1.0"?><pomdpx><Discount>0.5</Discount><Variable>
<StateVar vnamePrev="side" vnameCurr="side1"><ValueEnum>heads tails</ValueEnum></StateVar>
<StateVar vnamePrev="colour" vnameCurr="colour1" fullyObs="true"><ValueEnum>red blue</ValueEnum></StateVar>
<ObsVar vname="seen"><ValueEnum>none</ValueEnum></ObsVar>
<ActionVar vname="say"><ValueEnum>heads tails</ValueEnum></ActionVar><RewardVar vname="pay"/></Variable>
<InitialStateBelief>
<CondProb><Var>side</Var><Parent>null</Parent><Parameter><Entry><Instance>-</Instance><ProbTable>0.5 0.5</ProbTable></Entry></Parameter></CondProb>
<CondProb><Var>colour</Var><Parent>null</Parent><Parameter><Entry><Instance>-</Instance><ProbTable>0.25 0.75</ProbTable></Entry></Parameter></CondProb>
</InitialStateBelief><StateTransitionFunction>
<CondProb><Var>side1</Var><Parent>side</Parent><Parameter><Entry><Instance>- -</Instance><ProbTable>identity</ProbTable></Entry></Parameter></CondProb>
<CondProb><Var>colour1</Var><Parent>colour</Parent><Parameter><Entry><Instance>- -</Instance><ProbTable>identity</ProbTable></Entry></Parameter></CondProb>
</StateTransitionFunction><ObsFunction>
<CondProb><Var>seen</Var><Parent>side1</Parent><Parameter><Entry><Instance>* -</Instance><ProbTable>1</ProbTable></Entry></Parameter></CondProb>
</ObsFunction><RewardFunction><Func><Var>pay</Var><Parent>colour say side</Parent><Parameter>
<Entry><Instance>red heads heads</Instance><ValueTable>16</ValueTable></Entry>
<Entry><Instance>blue tails tails</Instance><ValueTable>8</ValueTable></Entry>
</Parameter></Func></RewardFunction></pomdpx>"#;

fn coin() -> Folder {
    Folder::new().with("coin.pomdp", COIN).with("run.alpha", ALPHA_2).with("run.pg", GRAPH_2)
}

fn with_stages(folder: Folder) -> Folder {
    folder.with("run.alpha1", ALPHA_1).with("run.alpha2", ALPHA_2).with("run.pg1", GRAPH_1).with("run.pg2", GRAPH_2)
}

fn policy(shape: &str, vectors: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="ISO-8859-1"?><Policy><AlphaVector {shape}>{vectors}</AlphaVector></Policy>"#
    )
}

#[test]
fn per_stage_files_are_checked_at_every_belief() {
    for solver in ["--alpha run.alpha", "--alpha run.alpha2", "--graph run.pg", "--graph run.pg2"] {
        let audit = with_stages(coin()).evpo(&format!("audit coin.pomdp -H 2 {solver} --tolerance 0 --format json"));
        let audit = audit.json(0);
        assert_eq!([&audit["policy_value"], &audit["value_error"]["v"]["beliefs"]], [&json!("1"), &json!(3)]);
    }
    with_stages(coin()).evpo("audit coin.pomdp -H 3 --graph run.pg").refused(&["not converged", "at most 2"]);
}

#[test]
fn a_lone_file_claims_a_value_only_at_the_start() {
    // The stage files are from another run.
    let folder = coin().with("run.alpha1", "1\n0 0\n");
    let audit = folder.evpo("audit coin.pomdp -H 2 --alpha run.alpha --format json").json(0);
    assert_eq!([&audit["regret"], &audit["value_error"]["v"]["beliefs"]], [&json!("0"), &json!(1)]);
    assert!(folder.evpo("audit coin.pomdp -H 2 --graph run.pg").ok().contains("NOT converged"));
    let closed = Folder::new().with("listen.pg", "0 0 0 0\n").with("listen.alpha", "0\n-20 -20\n");
    assert!(!closed.evpo("audit tiger -H 3 --graph listen.pg --values none").ok().contains("converged"));
}

#[test]
fn a_controller_remembers_what_the_belief_does_not_show() {
    // It peeks twice and then guesses, so it acts in two ways at one belief.
    let graph = "0 0 1 2 -\n1 0 3 - -\n2 0 - 4 -\n3 1 - - 3\n4 2 - - 4\n";
    let folder = coin().with("slow.pg", graph);
    assert_eq!(
        folder.evpo("audit coin.pomdp -H 5 --graph slow.pg --start-node 0 --format json").json(0)["regret"],
        "1"
    );
    folder.evpo("audit coin.pomdp -H 5 --graph slow.pg").refused(&["where it starts"]);
    folder.evpo("audit coin.pomdp -H 5 --graph slow.pg --start-node 1").refused(&["node 1", "no successor for `t`"]);
    folder.evpo("audit coin.pomdp -H 5 --graph slow.pg --start-node 9").refused(&["no node 9"]);
    coin().with("bad.pg", "0 0 1\n").evpo("audit coin.pomdp -H 5 --graph bad.pg").refused(&["bad.pg:1", "3 fields"]);
}

#[test]
fn the_best_vector_is_found_exactly_and_the_first_wins_a_tie() {
    let value = |vectors: &str| {
        let audit = coin().with("a.alpha", vectors).evpo("audit coin.pomdp -H 1 --alpha a.alpha --format json");
        audit.json(0)["policy_value"].clone()
    };
    assert_eq!(value("1\n0.1 0.2\n0\n0.3 0\n"), "3");
    assert_eq!(value("0\n0.3 0\n1\n0.1 0.2\n"), "1");
    assert_eq!(value("1\n0.1 0.2\n0\n0.3 1e-40\n"), "1");
    assert_eq!(value("1\n1e999 -1e999\n0\n1e-999 0\n"), "1");
}

#[test]
fn a_lone_file_is_held_to_the_horizon_that_it_is_nearer() {
    // With peeking this dear, the best policy always guesses.
    let model = COIN.replace("discount: 1", "discount: 0.5").replace("R: peek : * : * : * 1", "R: peek : * : * : * 9");
    let audit = |vector: &str, options: &str| {
        let folder = Folder::new().with("m.pomdp", &model).with("a.alpha", vector);
        folder.evpo(&format!("audit m.pomdp -H 2 --alpha a.alpha --format json {options}")).json(0)
    };
    // Guessing costs 3 a step: 4.5 in two steps, and 6 for ever.
    assert_eq!(audit("1\n0 -9.2\n", "")["value_error"]["v"]["worst"], "1/10");
    assert_eq!(audit("1\n0 -12\n", "--tolerance 1e-9")["infinite_horizon"]["estimate"], "6");
    assert_eq!(audit("1\n0 -12\n", "--values finite")["value_error"]["v"]["worst"], "3/2");
    assert_eq!(audit("1\n0 -99\n", "--values none --tolerance 0")["check"], "pass");
}

#[test]
fn a_momdp_policy_uses_the_vectors_for_what_it_sees() {
    let run = |shape: &str, vectors: &str| {
        let folder = Folder::new().with("m.pomdpx", COLOURS).with("p.policy", policy(shape, vectors));
        folder.evpo("audit m.pomdpx -H 2 --policy p.policy --format json")
    };
    let shape = r#"vectorLength="2" numObsValue="2""#;
    let red = r#"<Vector action="0" obsValue="0">32 0</Vector>"#;
    let blue = |action| format!(r#"<SparseVector action="{action}" obsValue="1"><Entry>1 16</Entry></SparseVector>"#);
    // Red earns 8 a step and blue 4, so the mean is 5.
    let good = run(shape, &format!("{red}{}", blue(1))).json(0);
    assert_eq!([&good["optimal_value"], &good["regret"], &good["infinite_horizon"]["estimate"]], ["15/2", "0", "10"]);
    assert_eq!(run(shape, &format!("{red}{}", blue(0))).json(0)["regret"], "9/2");
    run(shape, red).refused(&["no vector", "blue"]);
    run(r#"vectorLength="3" numObsValue="1""#, "").refused(&["p.policy:1", "1 fully observed × 3", "2 × 2"]);
    run(shape, &blue(7)).refused(&["no action 7"]);
    run(&format!(r#"{shape} numVectors="2""#), red).refused(&["numVectors"]);
}

#[test]
fn a_number_in_a_solvers_file_is_a_position_whatever_the_actions_are_called() {
    let renamed = COIN.replace("say-heads", "2").replace("say-tails", "0").replace("peek", "1");
    for solver in ["--alpha run.alpha", "--graph run.pg"] {
        let audit = with_stages(coin()).with("coin.pomdp", &renamed);
        assert_eq!(audit.evpo(&format!("audit coin.pomdp -H 2 {solver} --format json")).json(0)["regret"], "0");
    }
}

#[test]
fn stages_from_a_run_with_the_same_graph_and_other_values_are_not_used() {
    let stale = with_stages(coin()).with("run.alpha2", ALPHA_2.replace("-1 -1", "-2 -2"));
    let audit = stale.evpo("audit coin.pomdp -H 2 --graph run.pg --format json").json(0);
    assert_eq!([&audit["value_error"]["v"]["worst"], &audit["value_error"]["v"]["beliefs"]], [&json!("0"), &json!(1)]);
}

#[test]
fn a_sarsop_policy_for_costs_is_refused() {
    let vector = policy(r#"vectorLength="2" numObsValue="1""#, r#"<Vector action="0" obsValue="0">1 1</Vector>"#);
    coin()
        .with("p.policy", vector)
        .evpo("audit coin.pomdp -H 2 --policy p.policy")
        .refused(&["maximises", "--rounded"]);
}
