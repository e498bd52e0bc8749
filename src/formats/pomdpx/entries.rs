//! The `<Entry>` elements of a POMDPX table.

use super::variables::Variable;
use crate::error::{Error, Result};
use crate::formats::layers::{Axis, ChanceLayers, Ledger, RewardLayers};
use crate::formats::xml::Element;
use crate::model::State;
use crate::model::limits::Size;
use crate::number::{Literal, parse_literal};

/// One `<Instance>` with its numbers.
pub(super) struct Entry<'a> {
    /// A value for each variable, or `None` for `*` and `-`.
    pattern: Vec<Option<u32>>,
    /// The position and axis of each variable marked `-`.
    dashes: Vec<(usize, Axis)>,
    numbers: &'a Element,
}

/// The entries of a `<CondProb>` or `<Func>` over `variables`, whose numbers are in elements named `table`.
pub(super) fn read<'a>(
    function: &'a Element,
    table: &'a str,
    variables: &'a [&Variable],
) -> Result<impl Iterator<Item = Result<Entry<'a>>>> {
    let parameter = function.required_child("Parameter")?;
    match parameter.attribute("type").map(str::to_ascii_uppercase).as_deref() {
        None | Some("TBL") => {}
        Some("DD") => {
            let refusal = parameter.error("decision diagrams (type=\"DD\") are not read");
            return Err(refusal.with_help("write the parameter as a table, with type=\"TBL\""));
        }
        Some(other) => return Err(Error::unknown_name("parameter type", other, ["TBL"]).at_line(parameter.line)),
    }
    let entries = parameter.children_among(&["Entry"])?.iter();
    Ok(entries.map(move |entry| Entry::new(entry, table, variables).map_err(|error| error.at_line(entry.line))))
}

impl<'a> Entry<'a> {
    fn new(entry: &'a Element, table: &str, variables: &[&Variable]) -> Result<Self> {
        entry.children_among(&["Instance", table])?;
        let instance = entry.required_child("Instance")?;
        let count = instance.text.split_ascii_whitespace().count();
        if count != variables.len() {
            return Err(instance.error(format!("the instance has {count} values for {} variables", variables.len())));
        }
        let (mut pattern, mut dashes) = (Vec::with_capacity(count), Vec::new());
        for (word, variable) in instance.text.split_ascii_whitespace().zip(variables) {
            dashes.extend((word == "-").then_some((pattern.len(), variable.axis)));
            let value = (!matches!(word, "*" | "-")).then(|| variable.position(word));
            pattern.push(value.transpose().map_err(|error| error.at_line(instance.line))?);
        }
        Ok(Self { pattern, dashes, numbers: entry.required_child(table)? })
    }

    fn says(&self, word: &str) -> bool {
        self.numbers.text.eq_ignore_ascii_case(word)
    }

    /// Calls `visit` with each number, and the pattern with its dashes filled in. The rightmost changes fastest.
    fn each_number(mut self, mut visit: impl FnMut(&[Option<u32>], Literal) -> Result<()>) -> Result<()> {
        let wanted = self.dashes.iter().fold(1usize, |count, (_, axis)| count.saturating_mul(axis.size as usize));
        let found = self.numbers.text.split_whitespace().count();
        if found != wanted {
            let error = self.numbers.error(format!("expected {wanted} numbers, found {found}"));
            let has_star = self.pattern.iter().filter(|value| value.is_none()).count() > self.dashes.len();
            let hint = "a star repeats the same numbers; for a full table, write a dash (`-`) where the stars are";
            return Err(if has_star && found > wanted { error.with_help(hint) } else { error });
        }
        let mut size = Size::default();
        self.dashes.iter().for_each(|(at, _)| self.pattern[*at] = Some(0));
        for word in self.numbers.text.split_whitespace() {
            let visited = parse_literal(word).and_then(|number| {
                size.add_length(&number)?;
                visit(&self.pattern, number)
            });
            visited.map_err(|error| error.at_line(self.numbers.line))?;
            for (at, axis) in self.dashes.iter().rev() {
                let value = &mut self.pattern[*at];
                *value = value.map(|value| (value + 1) % axis.size);
                if *value != Some(0) {
                    break;
                }
            }
        }
        Ok(())
    }

    pub fn add_rewards(self, layers: &mut RewardLayers, ledger: &mut Ledger) -> Result<()> {
        if self.dashes.is_empty() {
            return self.each_number(|pattern, number| layers.set(pattern, number, ledger));
        }
        layers.set(&self.pattern, Literal::ZERO, ledger)?;
        self.each_number(|pattern, number| if number.is_zero() { Ok(()) } else { layers.set(pattern, number, ledger) })
    }

    /// The last variable is the one whose `width` values a row ranges over.
    pub fn add_chances(self, layers: &mut ChanceLayers<State>, width: u32, ledger: &mut Ledger) -> Result<()> {
        let (last, line) = (self.pattern.len() - 1, self.numbers.line);
        if self.says("uniform") {
            return layers.set(&self.pattern[..last], self.pattern[last], Literal::share(width as usize), line, ledger);
        }
        if self.says("identity") {
            let needs = "`identity` needs two dashes, one of them last, over variables of equal size";
            return match self.dashes[..] {
                [(_, parent), (at, own)] if at == last && parent.size == own.size => {
                    layers.set_identity(&self.pattern[..last], parent, line, ledger)
                }
                _ => Err(self.numbers.error(needs)),
            };
        }
        if self.dashes.last().is_none_or(|(at, _)| *at != last) {
            return self
                .each_number(|pattern, number| layers.set(&pattern[..last], pattern[last], number, line, ledger));
        }
        let mut row = Vec::new();
        self.each_number(|pattern, number| {
            let column = pattern[last].unwrap_or_default();
            row.extend((!number.is_zero()).then_some((column, number)));
            if column + 1 == width {
                layers.set_row(&pattern[..last], &row, line, ledger)?;
                row.clear();
            }
            Ok(())
        })
    }
}
