//! A product of conditional probabilities, which gives one row of a flat table at a time.

use dashu_int::UBig;
use itertools::Itertools;

use super::entries;
use super::variables::{Variable, Variables};
use crate::error::{Error, Result, excerpt};
use crate::formats::layers::{ChanceLayers, Ledger, Point, Role};
use crate::formats::xml::Element;
use crate::model::{Distribution, Index, State, bounded_denominator, limits};

/// One `<CondProb>`.
struct Factor<'a> {
    variable: &'a Variable,
    parents: Vec<&'a Variable>,
    /// Whether a parent is drawn by the same network.
    is_chained: bool,
    layers: ChanceLayers<State>,
    line: usize,
}

impl<'a> Factor<'a> {
    fn read(element: &Element, role: Role, variables: &'a Variables, ledger: &mut Ledger) -> Result<Self> {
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
        Ok(Self { variable, parents, is_chained, layers, line: element.line })
    }

    fn row(&mut self, point: Point, ledger: &mut Ledger) -> Result<&Distribution<State>> {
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
        let slot =
            self.layers.resolve(point, ledger, subject, |line| line).map_err(|error| error.at_line(self.line))?;
        Ok(self.layers.row(slot))
    }
}

/// The factors that draw every variable of one role, each after its parents.
pub(super) struct Network<'a> {
    role: Role,
    factors: Vec<Factor<'a>>,
}

/// Values for the variables drawn so far, as a flat position, and their probability.
struct Branch {
    position: u32,
    above: UBig,
    below: UBig,
}

impl<'a> Network<'a> {
    pub fn read(
        root: &Element,
        section: &str,
        role: Role,
        variables: &'a Variables,
        ledger: &mut Ledger,
    ) -> Result<Self> {
        let element = root.child(section)?;
        let mut waiting: Vec<Factor> = Vec::new();
        for child in element.map_or(Ok(&[][..]), |element| element.children_among(&["CondProb"]))? {
            let factor = Factor::read(child, role, variables, ledger).map_err(|error| error.at_line(child.line))?;
            if gives(&waiting, factor.variable) {
                return Err(child.error(format!("`{}` has a second <CondProb>", excerpt(&factor.variable.name))));
            }
            waiting.push(factor);
        }
        if let Some(missing) = variables.of(role).find(|variable| !gives(&waiting, variable)) {
            let message = format!("<{section}> has no <CondProb> for `{}`", excerpt(&missing.name));
            return Err(element.unwrap_or(root).error(message));
        }
        let mut factors = Vec::new();
        while let Some(first) = waiting.first() {
            let ready = waiting.iter().position(|factor| !factor.parents.iter().any(|parent| gives(&waiting, parent)));
            let cycle =
                || format!("the parents of `{}` depend on each other in a cycle", excerpt(&first.variable.name));
            factors.push(waiting.remove(ready.ok_or_else(|| Error::new(cycle()).at_line(first.line))?));
        }
        Ok(Self { role, factors })
    }

    /// The product at `point`, with `offset` added to each position. However many factors were repaired, it counts once.
    pub fn row<I: Index>(&mut self, mut point: Point, offset: u32, ledger: &mut Ledger) -> Result<Distribution<I>> {
        let repaired_before = ledger.rule.repairs.rows;
        let mut branches = vec![Branch { position: 0, above: UBig::ONE, below: UBig::ONE }];
        for factor in &mut self.factors {
            let stride = factor.variable.axis.stride;
            if !factor.is_chained {
                // One row serves every branch, so its denominator cancels.
                match factor.row(point, ledger)?.weights() {
                    [(value, _)] => {
                        branches.iter_mut().for_each(|branch| branch.position += value.position() as u32 * stride)
                    }
                    weights => branches = extend(&branches, weights, &UBig::ONE, stride, Vec::new(), ledger)?,
                }
                continue;
            }
            let mut longer = Vec::new();
            for branch in branches.chunks(1) {
                point[self.role as usize] = branch[0].position;
                let row = factor.row(point, ledger)?;
                longer = extend(branch, row.weights(), row.total(), stride, longer, ledger)?;
            }
            branches = longer;
        }
        ledger.rule.repairs.rows = ledger.rule.repairs.rows.min(repaired_before + 1);
        let common = bounded_denominator(branches.iter().map(|branch| branch.below.clone()))?;
        ledger.built.clone().add_over(branches.len(), &common)?;
        let weight =
            |branch: Branch| (I::new((offset + branch.position) as usize), branch.above * (&common / branch.below));
        let row =
            Distribution::from_weights(branches.into_iter().map(weight).collect()).expect("every factor has mass");
        bounded_denominator([row.total().clone()])?;
        ledger.built.add_row(&row)?;
        Ok(row)
    }

    /// A bound below the entries in the `rows` at `points`, so that a huge product is refused before it is built.
    pub fn least_entries(
        &mut self,
        points: impl Iterator<Item = Point>,
        rows: usize,
        ledger: &mut Ledger,
    ) -> Result<usize> {
        // Any rows give a bound, so counting goes on past the first few only while the table looks too large.
        const SAMPLED: usize = 1000;
        let (repairs, mut entries) = (ledger.rule.repairs.rows, 0);
        for (counted, point) in (1..).zip(points) {
            let mut free = self.factors.iter_mut().filter(|factor| !factor.is_chained);
            entries +=
                free.try_fold(1, |count, factor| factor.row(point, ledger).map(|row| count * row.weights().len()))?;
            if entries > limits::MAX_ENTRIES || (counted > SAMPLED && entries * rows / counted < limits::MAX_ENTRIES) {
                break;
            }
        }
        ledger.rule.repairs.rows = repairs;
        Ok(entries)
    }
}

fn gives(factors: &[Factor], variable: &Variable) -> bool {
    factors.iter().any(|factor| factor.variable.name == variable.name)
}

/// Appends to `longer` each of `branches` with each value of one more variable, whose chances are `weights` / `total`.
fn extend(
    branches: &[Branch],
    weights: &[(State, UBig)],
    total: &UBig,
    stride: u32,
    mut longer: Vec<Branch>,
    ledger: &Ledger,
) -> Result<Vec<Branch>> {
    for (branch, (value, weight)) in branches.iter().cartesian_product(weights) {
        let position = branch.position + value.position() as u32 * stride;
        let (above, below) = (&branch.above * weight, &branch.below * total);
        ledger.built.clone().add_over(longer.len() + 1, (&above).max(&below))?;
        longer.push(Branch { position, above, below });
    }
    Ok(longer)
}
