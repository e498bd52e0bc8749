//! The values of a built-in model's parameters.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::Builtin;
use crate::error::{Error, Result, excerpt};
use crate::model::{Cell, Index, Repairs, RowRule, State};
use crate::number::{Exact, parse_literal};

/// The longest side of a grid.
const MAX_SIDE: usize = 100;

/// What the user set, with the defaults behind it.
pub(super) struct Settings<'a> {
    builtin: &'a Builtin,
    given: BTreeMap<&'a str, &'a str>,
    rule: RefCell<RowRule>,
}

impl<'a> Settings<'a> {
    pub fn new(builtin: &'a Builtin, set: &'a [(String, String)], strict: bool) -> Result<Self> {
        let known = || builtin.parameters.iter().map(|(name, ..)| *name);
        let mut given = BTreeMap::new();
        for (typed, value) in set {
            let name = known().find(|name| name.eq_ignore_ascii_case(&typed.trim().replace('_', "-")));
            let name =
                name.ok_or_else(|| Error::unknown_name(&format!("{} parameter", builtin.name), typed, known()))?;
            given.insert(name, value.trim());
        }
        Ok(Self { builtin, given, rule: RefCell::new(RowRule::new(strict)) })
    }

    pub fn given(&self) -> Vec<(String, String)> {
        self.given.iter().map(|(name, value)| ((*name).to_owned(), (*value).to_owned())).collect()
    }

    pub fn repairs(&self) -> Repairs {
        self.rule.borrow().repairs.clone()
    }

    /// The value that was given, or else the default in the model's list.
    pub fn text(&self, name: &str) -> &str {
        let default = || self.builtin.parameters.iter().find(|parameter| parameter.0 == name).map(|found| found.1);
        self.given.get(name).copied().or_else(default).expect("a model reads only the parameters that it lists")
    }

    pub fn refuse(&self, name: &str, wanted: &str) -> Error {
        Error::new(format!("`{name}` must be {wanted}, not `{}`", excerpt(self.text(name))))
    }

    pub fn number(&self, name: &str) -> Result<Exact> {
        let number = parse_literal(self.text(name)).map_err(|error| error.in_file(format!("parameter `{name}`")))?;
        Ok(self.rule.borrow_mut().number(number).exact())
    }

    pub fn probability(&self, name: &str) -> Result<Exact> {
        let number = self.number(name)?;
        (Exact::ZERO..=Exact::ONE).contains(&number).then_some(number).ok_or_else(|| self.refuse(name, "from 0 to 1"))
    }

    pub fn whole(&self, name: &str, range: RangeInclusive<u64>) -> Result<u64> {
        let number = self.number(name)?;
        let whole = u64::try_from(number.numerator()).ok().filter(|n| number.is_int() && range.contains(n));
        whole.ok_or_else(|| self.refuse(name, &format!("a whole number from {} to {}", range.start(), range.end())))
    }

    /// The grid's upper right cell. Both sides are at least `least`.
    pub fn corner(&self, least: u64) -> Result<Cell> {
        let read = |name| self.whole(name, least..=MAX_SIDE as u64).map(|length| length as usize - 1);
        let both = read("size")?;
        let last = |side| if self.given.contains_key(side) { read(side) } else { Ok(both) };
        Ok(Cell { x: last("width")?, y: last("height")? })
    }

    /// The cells listed under `name`, if it was given.
    pub fn cells(&self, name: &str, corner: Cell) -> Result<Option<Vec<Cell>>> {
        let parse = |text: &str| {
            let (x, y) = text.trim().strip_prefix(['x', 'X'])?.split_once(['y', 'Y'])?;
            Some(Cell { x: x.parse().ok()?, y: y.parse().ok()? })
                .filter(|cell| cell.x <= corner.x && cell.y <= corner.y)
        };
        let refuse = || self.refuse(name, &format!("on the grid, from x0y0 to {corner}"));
        let cells = |list: &&str| list.split(',').map(parse).collect::<Option<_>>().ok_or_else(refuse);
        self.given.get(name).map(cells).transpose()
    }

    pub fn cell(&self, name: &str, corner: Cell, default: Cell) -> Result<Cell> {
        match self.cells(name, corner)?.as_deref() {
            None => Ok(default),
            Some([cell]) => Ok(*cell),
            Some(_) => Err(self.refuse(name, "one cell")),
        }
    }

    /// `count` probabilities that sum to 1; equal ones, unless `name` was given.
    pub fn chances(&self, name: &str, count: usize) -> Result<Vec<Exact>> {
        let Some(list) = self.given.get(name) else { return Ok(vec![Exact::ONE / Exact::from(count); count]) };
        let row = (0..).zip(list.split(',')).map(|(at, text)| Ok((at, parse_literal(text.trim())?)));
        let row = row.collect::<Result<Vec<_>>>()?;
        if row.len() != count {
            return Err(self.refuse(name, &format!("{count} probabilities between commas")));
        }
        let chances = self.rule.borrow_mut().apply(&row, || format!("`{name}`"))?;
        Ok((0..count).map(|at| chances.mass(State::new(at))).collect())
    }
}
