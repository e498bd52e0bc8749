//! SARSOP's POMDPX format: a model given as factors over variables, flattened here into plain tables.

mod entries;
mod factor;
mod network;
mod variables;

use itertools::iproduct;
use network::Network;
use variables::Variables;

use super::layers::{Ledger, RewardLayers, Role, fold_rewards};
use super::xml::{self, Element};
use crate::error::{Result, excerpt};
use crate::model::{Distribution, Index, Model, RowRule, Sense, SharedList, Tables, limits};
use crate::number::Number;

const NO_START: &str = "The file gives no initial belief, so the model's own start is uniform.";

const SECTIONS: [&str; 8] = [
    "Description",
    "Discount",
    "Variable",
    "InitialStateBelief",
    "StateTransitionFunction",
    "ObsFunction",
    "RewardFunction",
    "TerminalStateRewardFunction",
];

pub(super) fn read(bytes: &[u8], strict: bool) -> Result<Model> {
    let root = xml::parse(bytes)?;
    if !root.is("pomdpx") {
        return Err(root.error(format!("this is not a model: its root is <{}>, not <pomdpx>", excerpt(&root.name))));
    }
    root.children_among(&SECTIONS)?;
    if let Some(terminal) = root.child("TerminalStateRewardFunction")?.filter(|section| !section.children.is_empty()) {
        return Err(terminal
            .error("<TerminalStateRewardFunction> is outside the POMDPX schema, and is not read")
            .with_help("put those rewards in <RewardFunction>, or give terminal values as an .alpha file"));
    }
    let variables = Variables::read(root.required_child("Variable")?)?;
    let mut ledger = Ledger::new(RowRule::new(strict));
    let has_start = root.child("InitialStateBelief")?.is_some_and(|section| !section.children.is_empty());
    let mut tables = flatten(&root, has_start, &variables, &mut ledger)?;
    let functions = root.child("RewardFunction")?.map_or(Ok(&[][..]), |section| section.children_among(&["Func"]))?;
    if let Some(extra) = functions.get(variables::MAX_VARIABLES) {
        return Err(extra.error(format!("the file is past the limit of {} reward functions", variables::MAX_VARIABLES)));
    }
    let functions = functions.iter().map(|function| read_rewards(function, &variables, &mut ledger));
    fold_rewards(&functions.collect::<Result<Vec<_>>>()?, &mut tables, &mut ledger)?;

    let mut model = Model::new(tables, ledger.rule);
    model.origin.notes.extend((!has_start).then(|| NO_START.to_owned()));
    let Some(discount) = root.child("Discount")? else { return Ok(model.without_stated_discount()) };
    discount.text.literal().and_then(|number| model.with_discount(number)).map_err(|error| error.at_line(discount.line))
}

/// Everything but the rewards.
fn flatten(root: &Element, has_start: bool, variables: &Variables, ledger: &mut Ledger) -> Result<Tables> {
    let mut network = |section, role| Network::read(root, section, role, variables, ledger);
    let initial = has_start.then(|| network("InitialStateBelief", Role::State)).transpose()?;
    let mut moves = network("StateTransitionFunction", Role::Next)?;
    let mut sensors = network("ObsFunction", Role::Observation)?;
    let (states, actions) = (variables.count(Role::State), variables.count(Role::Action));
    let rows = || iproduct!(0..actions, 0..states);
    let (before, after) = (|(action, state)| [action, state, 0, 0], |(action, next)| [action, 0, next, 0]);
    let count = (states * actions) as usize;
    ledger.built.hold(count * limits::BYTES_PER_SHARED_ROW + variables.name_bytes())?;
    let mut least = ledger.built.clone();
    least.count(moves.least_entries(rows().map(before), count, ledger)?)?;
    least.count(sensors.least_entries(rows().map(after), count, ledger)?)?;

    let start = match initial {
        Some(mut initial) => initial.row([0; 4], 0, ledger)?,
        None => Distribution::uniform((0..states as usize).map(Index::new)).expect("a model has a state"),
    };
    ledger.built.add_row(&start)?;
    let transitions = moves.table(rows().map(|row| (before(row), 0)), count, ledger)?;
    let first_observation = variables.first_observation();
    let emissions = sensors.table(rows().map(|row| (after(row), first_observation(row.1))), count, ledger)?;
    Ok(Tables {
        states: variables.states()?,
        actions: variables.actions()?,
        observations: variables.observations()?,
        visible: variables.visible_values()?,
        gains: SharedList::new(),
        sense: Sense::Reward,
        transitions,
        emissions,
        start,
    })
}

fn read_rewards(function: &Element, variables: &Variables, ledger: &mut Ledger) -> Result<RewardLayers> {
    let parents = variables.parents(function)?;
    let mut layers = RewardLayers::new(parents.iter().map(|parent| parent.axis).collect())?;
    for entry in entries::read(function, "ValueTable", &parents)? {
        entry?.add_rewards(&mut layers, ledger)?;
    }
    Ok(layers)
}
