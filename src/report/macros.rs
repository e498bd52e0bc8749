//! LaTeX macros for single numbers. A macro's name can hold only ASCII letters.

use itertools::{Itertools, chain};

use super::study::Run;
use crate::model::{Action, Index, Names};
use crate::output::{Cell, Table, TableFormat, phrase};
use crate::solver::Blind;
use crate::trace::Label;

const DIGITS: [&str; 10] = ["Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"];

#[derive(Default)]
pub(super) struct Macros(Vec<Macro>);

struct Macro {
    name: String,
    value: Cell,
    meaning: Cell,
}

impl Macros {
    /// Adds the macro `\evpoWords`.
    pub fn add(&mut self, words: &str, value: impl Into<Cell>, meaning: impl Into<Cell>) {
        self.0.push(Macro { name: format!("\\evpo{}", letters(words)), value: value.into(), meaning: meaning.into() });
    }

    /// Adds the values at the first step of `run`, under names that begin with `stem`.
    ///
    /// No quantity's name is the end of another's, so distinct actions give distinct macros.
    pub fn add_start(&mut self, stem: &str, run: &Run) {
        let (start, subject) = (run.start(), run.provenance.subject());
        let mut add = |words: String, value: Cell, meaning: Cell| {
            self.add(&format!("{stem} {words}"), value, phrase![meaning, format!(" in {subject}")]);
        };
        let suffix = |k: Blind| if k == Blind::NEVER { String::new() } else { k.to_string() };
        let all_blind = || chain!([Blind::NEVER], start.blind.iter().copied());
        add("horizon".to_owned(), start.horizon.into(), "the horizon".into());
        for k in all_blind() {
            for (word, symbol, value) in [("V", "V", start.v_at(k)), ("Evpo", "EVPO", start.evpo_at(k))] {
                value.inspect(|value| add(format!("{word} {}", suffix(k)), (*value).into(), Cell::Symbol(symbol, k)));
            }
        }
        for (action, words) in start.actions.iter().zip(action_words(run.model.actions())) {
            let (at, of) = (action.action, format!(" of {}", run.model.actions().name(action.action)));
            for k in all_blind() {
                for (word, symbol, value) in [("Q", "Q", start.q_at(at, k)), ("Eqpo", "EQPO", start.eqpo_at(at, k))] {
                    let meaning = phrase![Cell::Symbol(symbol, k), of.as_str()];
                    value.inspect(|value| add(format!("{words} {word} {}", suffix(k)), (*value).into(), meaning));
                }
            }
            add(format!("{words} label"), Label::of(action).to_string().into(), format!("the label{of}").into());
        }
    }

    pub fn table(&self) -> Table {
        let mut table = Table::new(["macro", "value", "meaning"]);
        self.0.iter().for_each(|m| table.push([m.name.as_str().into(), m.value.clone(), m.meaning.clone()]));
        table
    }

    pub fn latex(&self, provenance: &[String]) -> String {
        let comment = |text: &Cell| format!("% {}\n", text.render(TableFormat::Text));
        let define = |Macro { name, value, meaning }: &Macro| {
            format!("\\newcommand{{{name}}}{{{}}}{}", value.render(TableFormat::Latex), comment(meaning))
        };
        chain!(provenance.iter().map(|line| comment(&line.as_str().into())), self.0.iter().map(define)).collect()
    }
}

/// `t-maze 2` as `TMazeTwo`.
fn letters(words: &str) -> String {
    let mut name = String::new();
    for (before, c) in chain!([' '], words.chars()).tuple_windows() {
        match c.to_digit(10) {
            Some(digit) => name.push_str(DIGITS[digit as usize]),
            None if !c.is_ascii_alphabetic() => {}
            None if before.is_ascii_alphabetic() => name.push(c),
            None => name.push(c.to_ascii_uppercase()),
        }
    }
    name
}

/// The actions' names or, if their letters do not tell them apart, their positions.
fn action_words(actions: &Names<Action>) -> Vec<String> {
    let named = actions.names().map(letters).collect_vec();
    if named.iter().all_unique() && !named.iter().any(String::is_empty) {
        return named;
    }
    actions.iter().map(|action| format!("action {}", action.position())).collect()
}
