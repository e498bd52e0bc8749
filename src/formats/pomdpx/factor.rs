//! One `<CondProb>`: the chances of a variable, given its parents.

use std::ops::Range;

use itertools::Itertools;

use super::entries;
use super::variables::{Variable, Variables};
use crate::error::{Result, excerpt};
use crate::formats::layers::{ChanceLayers, Ledger, Point, Role};
use crate::formats::xml::Element;
use crate::model::{Distribution, Index, State};

pub(super) struct Factor<'a> {
    pub variable: &'a Variable,
    pub parents: Vec<&'a Variable>,
    /// Whether a parent is drawn by the same network.
    pub is_chained: bool,
    pub line: usize,
    layers: ChanceLayers<State>,
    /// The role of the state that picks a row, with the action.
    given: Role,
    latest: Run,
}

/// Neighbouring states that have the same row under one action. Most factors read few variables, so runs are long.
#[derive(Default)]
struct Run {
    action: u32,
    states: Range<u32>,
    choice: Choice,
}

/// The row that a factor has at some point.
#[derive(Clone, Copy, Default)]
pub(super) struct Choice {
    pub slot: u32,
    pub is_repaired: bool,
    /// What the row adds to a flat position, if it is certain.
    pub shift: Option<u32>,
}

impl<'a> Factor<'a> {
    pub fn read(element: &Element, role: Role, variables: &'a Variables, ledger: &mut Ledger) -> Result<Self> {
        let parents = variables.parents(element)?;
        let mut variable = variables.find(&element.required_child("Var")?.text)?;
        if role == Role::State && variable.axis.role == Role::Next {
            // Either name of a state variable can only mean its first value here.
            let twin =
                variables.of(Role::Next).zip(variables.of(Role::State)).find(|(next, _)| next.name == variable.name);
            variable = twin.map_or(variable, |(_, current)| current);
        }
        let (allowed, rule): (&[Role], _) = match role {
            Role::Next => (
                &[Role::Action, Role::State, Role::Next],
                "a transition gives a `vnameCurr` from the action and state variables",
            ),
            Role::Observation => (
                &[Role::Action, Role::Next, Role::Observation],
                "an observation depends on the action and on `vnameCurr` variables",
            ),
            _ => (&[Role::State], "the initial belief is over `vnamePrev` variables"),
        };
        let misplaced = parents.iter().copied().find(|parent| !allowed.contains(&parent.axis.role));
        if let Some(misplaced) = misplaced.or(Some(variable).filter(|own| own.axis.role != role)) {
            return Err(element.error(format!("`{}` cannot stand here", excerpt(&misplaced.name))).with_help(rule));
        }
        let mut layers =
            ChanceLayers::new(parents.iter().map(|parent| parent.axis).collect(), variable.values.count())?;
        for entry in entries::read(element, "ProbTable", &[&parents[..], &[variable]].concat())? {
            entry?.add_chances(&mut layers, variable.axis.size, ledger)?;
        }
        let is_chained = parents.iter().any(|parent| parent.axis.role == role);
        let given = if role == Role::Observation { Role::Next } else { Role::State };
        Ok(Self { variable, parents, is_chained, line: element.line, layers, given, latest: Run::default() })
    }

    #[inline]
    pub fn choose(&mut self, point: Point, ledger: &mut Ledger) -> Result<Choice> {
        let (action, state) = (point[Role::Action as usize], point[self.given as usize]);
        if self.latest.action != action || !self.latest.states.contains(&state) {
            self.resolve(point, ledger)?;
        }
        Ok(self.latest.choice)
    }

    /// Finds the run that `point` is in. Repairs are left for the flat row to count.
    fn resolve(&mut self, point: Point, ledger: &mut Ledger) -> Result<()> {
        let subject = || {
            let value = |parent: &&Variable| excerpt(parent.values.name(State::new(parent.axis.value(point) as usize)));
            let given = self.parents.iter().map(value).join(" ");
            let name = excerpt(&self.variable.name);
            if given.is_empty() {
                format!("the distribution of `{name}`")
            } else {
                format!("the row of `{name}` for `{given}`")
            }
        };
        let repairs = ledger.rule.repairs.rows;
        let slot =
            self.layers.resolve(point, ledger, subject, |line| line).map_err(|error| error.at_line(self.line))?;
        let is_repaired = std::mem::replace(&mut ledger.rule.repairs.rows, repairs) > repairs;
        let shift = match self.row(slot).weights() {
            [(value, _)] => Some(value.position() as u32 * self.variable.axis.stride),
            _ => None,
        };
        let (action, state) = (point[Role::Action as usize], point[self.given as usize]);
        let end = if self.is_chained { state } else { (state + 1).next_multiple_of(self.layers.run(action)) };
        self.latest = Run { action, states: state..end, choice: Choice { slot, is_repaired, shift } };
        Ok(())
    }

    pub fn row(&self, slot: u32) -> &Distribution<State> {
        self.layers.row(slot)
    }
}
