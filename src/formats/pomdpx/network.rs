//! A product of conditional probabilities, which gives the rows of a flat table.

use dashu_int::UBig;
use itertools::Itertools;

use super::factor::Factor;
use super::variables::{Variable, Variables};
use crate::error::{Error, Result, excerpt};
use crate::formats::layers::{Ledger, Memo, Point, Role};
use crate::formats::xml::Element;
use crate::model::{Distinct, Distribution, Index, SharedList, State, bounded_denominator, limits};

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

/// The slot of the row for each key seen so far.
#[derive(Default)]
struct Known {
    /// By position, for the rows that are certain of it. Neighbouring states then read neighbouring memory.
    certain: Vec<Option<u32>>,
    others: Memo<u32>,
}

impl Known {
    #[inline]
    fn get(&self, key: &[u32]) -> Option<u32> {
        match key {
            [position] => *self.certain.get(*position as usize)?,
            _ => self.others.get(key),
        }
    }

    fn insert(&mut self, key: &[u32], slot: u32, ledger: &mut Ledger) -> Result<()> {
        if let [position] = *key {
            self.certain.resize(self.certain.len().max(position as usize + 1), None);
            self.certain[position as usize] = Some(slot);
        } else {
            ledger.built.hold(limits::BYTES_PER_KEY + 2 * size_of_val(key))?;
            self.others.insert(key, slot);
        }
        Ok(())
    }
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

    /// The table with a [row](Self::row) for each of `count` points and offsets.
    pub fn table<I: Index>(
        &mut self,
        points: impl Iterator<Item = (Point, u32)>,
        count: usize,
        ledger: &mut Ledger,
    ) -> Result<SharedList<Distribution<I>>> {
        let (mut rows, mut slots) = (Distinct::new(), Vec::with_capacity(count));
        let (mut known, mut key) = (Known::default(), Vec::new());
        let has_keys = !self.factors.iter().any(|factor| factor.is_chained);
        for (point, offset) in points {
            let is_repaired = has_keys && self.write_key(point, offset, &mut key, ledger)?;
            if let Some(slot) = known.get(&key) {
                ledger.rule.repairs.rows += usize::from(is_repaired);
                ledger.built.count_row(rows.get(slot))?;
                slots.push(slot);
                continue;
            }
            let (slot, is_new) = rows.insert(self.row(point, offset, ledger)?);
            if is_new {
                ledger.built.add_row(rows.get(slot))?;
                ledger.built.hold(limits::BYTES_PER_STORED)?;
            } else {
                ledger.built.count_row(rows.get(slot))?;
            }
            if has_keys {
                known.insert(&key, slot, ledger)?;
            }
            slots.push(slot);
        }
        Ok(rows.into_list(slots))
    }

    /// Sets `key` to all that a row depends on when no factor is chained, and says whether the row is repaired.
    ///
    /// That is each uncertain factor with its row, and the position that the certain ones add up to.
    fn write_key(&mut self, point: Point, offset: u32, key: &mut Vec<u32>, ledger: &mut Ledger) -> Result<bool> {
        let (mut position, mut is_repaired) = (offset, false);
        key.clear();
        for (at, factor) in (0..).zip(&mut self.factors) {
            let choice = factor.choose(point, ledger)?;
            is_repaired |= choice.is_repaired;
            match choice.shift {
                Some(shift) => position += shift,
                None => key.extend([at, choice.slot]),
            }
        }
        key.push(position);
        Ok(is_repaired)
    }

    /// The product at `point`, with `offset` added to each position. However many factors were repaired, it counts
    /// once.
    pub fn row<I: Index>(&mut self, mut point: Point, offset: u32, ledger: &mut Ledger) -> Result<Distribution<I>> {
        let mut is_repaired = false;
        let mut branches = vec![Branch { position: 0, above: UBig::ONE, below: UBig::ONE }];
        for factor in &mut self.factors {
            let stride = factor.variable.axis.stride;
            if !factor.is_chained {
                let choice = factor.choose(point, ledger)?;
                is_repaired |= choice.is_repaired;
                if let Some(shift) = choice.shift {
                    branches.iter_mut().for_each(|branch| branch.position += shift);
                } else {
                    // One row serves every branch, so its denominator cancels.
                    let weights = factor.row(choice.slot).weights();
                    branches = extend(&branches, weights, &UBig::ONE, stride, Vec::new(), ledger)?;
                }
                continue;
            }
            let mut longer = Vec::new();
            for branch in branches.chunks(1) {
                point[self.role as usize] = branch[0].position;
                let choice = factor.choose(point, ledger)?;
                is_repaired |= choice.is_repaired;
                let row = factor.row(choice.slot);
                longer = extend(branch, row.weights(), row.total(), stride, longer, ledger)?;
            }
            branches = longer;
        }
        ledger.rule.repairs.rows += usize::from(is_repaired);
        let common = bounded_denominator(branches.iter().map(|branch| branch.below.clone()))?;
        ledger.built.clone().add_over(branches.len(), &common)?;
        let weight =
            |branch: Branch| (I::new((offset + branch.position) as usize), branch.above * (&common / branch.below));
        // Collecting would reuse the branches' larger allocation, which the model would then keep.
        let mut weights = Vec::with_capacity(branches.len());
        weights.extend(branches.into_iter().map(weight));
        let row = Distribution::from_weights(weights).expect("every factor has mass");
        bounded_denominator([row.total().clone()])?;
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
        let mut entries = 0;
        for (counted, point) in (1..).zip(points) {
            let mut free = self.factors.iter_mut().filter(|factor| !factor.is_chained);
            entries += free.try_fold(1, |count, factor| {
                factor.choose(point, ledger).map(|choice| count * factor.row(choice.slot).weights().len())
            })?;
            if entries > limits::MAX_ENTRIES || (counted > SAMPLED && entries * rows / counted < limits::MAX_ENTRIES) {
                break;
            }
        }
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
