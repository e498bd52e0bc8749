//! Writes a model as a `.pomdp` file.

use std::io::{self, BufWriter, Write};

use dashu_base::{BitTest, UnsignedAbs};
use itertools::{Itertools, chain};
use serde_json::{Map, Value};

use super::header::{MARK, RENAMED};
use super::lexer::KEYWORDS;
use crate::error::{Error, Result, excerpt};
use crate::formats::extras::Extras;
use crate::model::{Action, Distribution, Index, Model, Names, Sense, State};
use crate::number::{Exact, spell, to_float};

/// The words, besides the keywords, that other readers do not take as names.
const RESERVED: [&str; 7] = ["uniform", "identity", "reset", "reward", "cost", "include", "exclude"];

impl Model {
    /// Writes a `.pomdp` file that loads as this same model. A number that no short decimal spells is a fraction.
    pub fn write_pomdp(&self, out: impl Write) -> Result<()> {
        Ok(Writer::new(self, self.sense(), spell_exactly).write(out)?)
    }

    /// Writes a `.pomdp` file for other solvers: each number is its nearest 64-bit float, and costs become negative
    /// rewards. Its notes include the [`rounded_export_notices`](Self::rounded_export_notices).
    pub fn write_rounded_pomdp(&self, out: impl Write) -> Result<()> {
        if let Some((state, action)) = self.pairs().find(|(s, a)| to_float(self.gain(*s, *a)).is_infinite()) {
            let (action, state) = (excerpt(self.actions().name(action)), excerpt(self.states().name(state)));
            let sense = self.sense().name();
            return Err(Error::new(format!("the {sense} of `{action}` in `{state}` is too large for a 64-bit float"))
                .with_help(format!("scale the {sense}s down, or export them exactly")));
        }
        let mut rounded = self.clone();
        rounded.origin.notes.push("The numbers were rounded to 64-bit floats when the model was exported.".to_owned());
        rounded.origin.notes.extend(self.rounded_export_notices().map(String::from));
        Ok(Writer::new(&rounded, Sense::Reward, |number| format!("{:?}", to_float(number))).write(out)?)
    }

    /// How other solvers' results on a rounded export will differ from this model's, beyond rounding.
    pub fn rounded_export_notices(&self) -> impl Iterator<Item = &'static str> + use<> {
        let vanishes = |(state, action): (State, Action)| {
            has_underflow(self.transition(state, action)) || has_underflow(self.emission(action, state))
        };
        let notices = [
            (self.sense() == Sense::Cost, NEGATED),
            (!self.terminal_gains().is_empty(), NO_TERMINAL_VALUES),
            (self.start_cases(self.start()).len() > 1, NO_FIRST_SIGHT),
            (has_underflow(self.start()) || self.pairs().any(vanishes), UNDERFLOW),
        ];
        notices.into_iter().filter_map(|(applies, notice)| applies.then_some(notice))
    }
}

const NEGATED: &str = "The costs were exported as negative rewards, since SARSOP ignores `values: cost`.";
const NO_TERMINAL_VALUES: &str = "Other solvers do not see the terminal values, which are only in the `#evpo` comment.";
const NO_FIRST_SIGHT: &str = "Other solvers do not see the fully observed variables before the first action, so their \
    value may be lower.";
const UNDERFLOW: &str = "Some probabilities were too small for a 64-bit float, and were exported as 0.";

fn has_underflow<I: Index>(row: &Distribution<I>) -> bool {
    row.total().bit_len() > 1000 && row.masses().any(|(_, mass)| to_float(&mass) == 0.0)
}

/// Other readers wrap an integer around at 32 bits, unless it has a decimal point.
fn spell_exactly(number: &Exact) -> String {
    let wraps = number.is_int() && number.numerator().unsigned_abs() > (i32::MAX as u32).into();
    spell(number) + if wraps { ".0" } else { "" }
}

struct Writer<'a> {
    model: &'a Model,
    sense: Sense,
    spell: fn(&Exact) -> String,
    /// The words for the states, actions and observations.
    words: [Words; 3],
}

impl<'a> Writer<'a> {
    fn new(model: &'a Model, sense: Sense, spell: fn(&Exact) -> String) -> Self {
        let words = [Words::new(model.states()), Words::new(model.actions()), Words::new(model.observations())];
        Self { model, sense, spell, words }
    }

    fn write(&self, out: impl Write) -> io::Result<()> {
        let (model, out) = (self.model, &mut BufWriter::new(out));
        let mut header = Extras::write(model, self.sense);
        for (list, words) in RENAMED.iter().zip(&self.words).filter(|(_, words)| !words.renamed.is_empty()) {
            header.insert((*list).to_owned(), words.renamed.clone().into());
        }
        writeln!(out, "{MARK}{}\n", Value::from(header))?;
        writeln!(out, "discount: {}\nvalues: {}", (self.spell)(model.exact_discount()), self.sense.name())?;
        for (list, words) in RENAMED.iter().zip(&self.words) {
            let declared = if words.numbered { words.words.len().to_string() } else { words.words.join(" ") };
            writeln!(out, "{list}: {declared}")?;
        }
        self.write_start(out)?;
        writeln!(out)?;
        for (head, row) in self.rows(|state, action| model.transition(state, action)) {
            self.write_row(out, &format!("T: {head}"), row, &self.words[0])?;
        }
        writeln!(out)?;
        for (head, row) in self.rows(|state, action| model.emission(action, state)) {
            self.write_row(out, &format!("O: {head}"), row, &self.words[2])?;
        }
        // pomdp-solve fails on a file without any `R`.
        writeln!(out, "\nR: * : * : * : * 0")?;
        for (head, gain) in self.rows(|state, action| model.gain(state, action)).filter(|(_, gain)| !gain.is_zero()) {
            writeln!(out, "R: {head} : * : * {}", (self.spell)(&self.sense.gain(gain.clone())))?;
        }
        out.flush()
    }

    fn write_start(&self, out: &mut impl Write) -> io::Result<()> {
        let (start, states) = (self.model.start(), self.model.states());
        if is_uniform(start, states.count()) {
            writeln!(out, "start: uniform")
        } else if is_uniform(start, start.weights().len()) {
            let included = start.weights().iter().map(|(state, _)| self.words[0].of(*state));
            writeln!(out, "start include: {}", included.format(" "))
        } else {
            writeln!(out, "start: {}", states.iter().map(|state| (self.spell)(&start.mass(state))).format(" "))
        }
    }

    /// Each `action : state` with its row, or just `* : state` where every action has the same row.
    fn rows<T: PartialEq>(&self, row: impl Fn(State, Action) -> T) -> impl Iterator<Item = (String, T)> {
        let ([states, actions, _], model) = (&self.words, self.model);
        model.states().iter().flat_map(move |state| {
            let head = |action: &str| format!("{action} : {}", states.of(state));
            match model.actions().iter().map(|action| row(state, action)).all_equal_value() {
                Ok(shared) => vec![(head("*"), shared)],
                Err(_) => model.actions().iter().map(|action| (head(actions.of(action)), row(state, action))).collect(),
            }
        })
    }

    fn write_row<I: Index>(
        &self,
        out: &mut impl Write,
        head: &str,
        row: &Distribution<I>,
        columns: &Words,
    ) -> io::Result<()> {
        let width = columns.words.len();
        if width > 1 && is_uniform(row, width) {
            return writeln!(out, "{head} uniform");
        }
        if row.weights().len() > 1 && row.weights().len() * 4 > width {
            return writeln!(out, "{head}\n{}", (0..width).map(|at| (self.spell)(&row.mass(I::new(at)))).format(" "));
        }
        row.masses().try_for_each(|(item, mass)| writeln!(out, "{head} : {} {}", columns.of(item), (self.spell)(&mass)))
    }
}

/// Whether `row` has the same mass on each of `count` items.
fn is_uniform<I: Index>(row: &Distribution<I>, count: usize) -> bool {
    row.weights().len() == count && *row.total() == count.into()
}

/// Names that every reader of the format takes.
struct Words {
    words: Vec<String>,
    /// Whether the names are just the positions.
    numbered: bool,
    /// The true name behind each word that stands in for one.
    renamed: Map<String, Value>,
}

impl Words {
    fn new<I: Index>(names: &Names<I>) -> Self {
        const KEPT: usize = 40;
        let allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        let reserved = |name: &str| {
            KEYWORDS.iter().map(|(word, _)| word).chain(&RESERVED).any(|word| word.eq_ignore_ascii_case(name))
        };
        let numbered = names.names().enumerate().all(|(at, name)| name == at.to_string());
        let mut renamed = Map::new();
        let word = |(at, name): (usize, &str)| {
            let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.chars().all(allowed);
            if numbered || (is_word && !reserved(name)) {
                return name.to_owned();
            }
            let plain: String = name.chars().take(KEPT).map(|c| if allowed(c) { c } else { '_' }).collect();
            let stem = format!("{}{at}_{plain}", &I::KIND[..1]);
            let mut attempts = chain!([stem.clone()], (2..).map(|attempt| format!("{stem}_{attempt}")));
            let word = attempts.find(|word| names.named(word).is_none()).expect("the names are finitely many");
            renamed.insert(word.clone(), name.into());
            word
        };
        let words = names.names().enumerate().map(word).collect();
        Self { words, numbered, renamed }
    }

    fn of(&self, item: impl Index) -> &str {
        &self.words[item.position()]
    }
}
