//! `solve`, `enumerate`, `describe` and `export`, run as a user would, and the tables that they print.

mod describe;
mod enumerate;
mod files;
mod habits;
mod infinite;
mod limits;
mod observability;
mod shapes;
#[cfg(unix)]
mod signals;
mod snapshots;
mod solve;

use itertools::Itertools;
use serde_json::Value;

/// A fully observed coin, tossed at each step. Naming the face that shows earns 1 for heads and 3 for tails.
const SEEN_COIN: &str = r#"<?xml version="1.0"?>
<pomdpx><Discount>1</Discount>
<Variable>
  <StateVar vnamePrev="coin0" vnameCurr="coin1" fullyObs="true"><ValueEnum>heads tails</ValueEnum></StateVar>
  <ObsVar vname="sound"><ValueEnum>hush</ValueEnum></ObsVar>
  <ActionVar vname="call"><ValueEnum>say-heads say-tails</ValueEnum></ActionVar>
  <RewardVar vname="prize"/>
</Variable>
<InitialStateBelief><CondProb><Var>coin0</Var><Parent>null</Parent><Parameter type="TBL">
  <Entry><Instance>-</Instance><ProbTable>0.25 0.75</ProbTable></Entry></Parameter></CondProb></InitialStateBelief>
<StateTransitionFunction><CondProb><Var>coin1</Var><Parent>coin0</Parent><Parameter type="TBL">
  <Entry><Instance>* -</Instance><ProbTable>0.5 0.5</ProbTable></Entry></Parameter></CondProb></StateTransitionFunction>
<ObsFunction><CondProb><Var>sound</Var><Parent>coin1</Parent><Parameter type="TBL">
  <Entry><Instance>* -</Instance><ProbTable>1</ProbTable></Entry></Parameter></CondProb></ObsFunction>
<RewardFunction><Func><Var>prize</Var><Parent>call coin0</Parent><Parameter type="TBL">
  <Entry><Instance>- -</Instance><ValueTable>1 0 0 3</ValueTable></Entry></Parameter></Func></RewardFunction>
</pomdpx>"#;

/// A wrong guess at a fixed hidden side costs 10, and each step brings a hint that is right 3 times in 4.
const COSTLY_GUESS: &str = "
discount: 1  values: cost  states: left right  actions: say-left say-right  observations: left right
start: 0.5 0.5
T: * identity
O: * 0.75 0.25 0.25 0.75
R: say-left : right : * : * 10
R: say-right : left : * : * 10";

/// The exact field at `pointer` for each action of a solution, with spaces between. A null is a dash.
fn per_action(solution: &Value, pointer: &str) -> String {
    let actions = solution["actions"].as_array().unwrap().iter();
    actions.map(|action| action.pointer(pointer).unwrap().as_str().unwrap_or("-")).join(" ")
}

/// The lower and upper bound of a JSON value, exact or enclosed.
fn bounds(value: &Value) -> [evpo::Rational; 2] {
    ["lower", "upper"].map(|end| value.get(end).unwrap_or(value).as_str().unwrap().parse().unwrap())
}

#[track_caller]
fn assert_encloses(enclosure: &Value, exact: &Value) {
    let ([lower, upper], [exact, same]) = (bounds(enclosure), bounds(exact));
    assert_eq!(exact, same);
    assert!(evpo::Value::new(&lower, &upper).unwrap().contains(&exact), "{exact} is not in {enclosure}");
}
