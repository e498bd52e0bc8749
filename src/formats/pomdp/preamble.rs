//! The statements of a `.pomdp` file that are not tables: its names, discount, sense and start.

use super::lexer::{Lexer, Setting};
use crate::error::{Error, Result, excerpt};
use crate::formats::extras::parse_sense;
use crate::model::{Action, Belief, Index, Names, Observation, RowRule, Sense, State, limits};
use crate::number::{Literal, parse_literal};

#[derive(Default)]
pub(super) struct Preamble<'a> {
    /// With its place in the file.
    pub discount: Option<(Literal, usize)>,
    pub sense: Option<Sense>,
    pub states: Option<Names<State>>,
    pub actions: Option<Names<Action>>,
    pub observations: Option<Names<Observation>>,
    /// The kind of statement and where its list begins. It is read once the states are known.
    start: Option<(Setting, Lexer<'a>)>,
}

impl<'a> Preamble<'a> {
    pub fn read(&mut self, setting: Setting, lexer: &mut Lexer<'a>, after_tables: bool) -> Result<()> {
        let here = *lexer;
        let (name, repeated) = match setting {
            Setting::States | Setting::Actions | Setting::Observations if after_tables => {
                return Err(Error::new("states, actions and observations must be declared before the first table"));
            }
            Setting::Discount => ("discount", self.discount.replace((lexer.value()?, here.place())).is_some()),
            Setting::Values => {
                let sense = parse_sense(lexer.list_item(true)?.unwrap_or_default())?;
                ("values", self.sense.replace(sense).is_some())
            }
            Setting::States => ("states", self.states.replace(read_names(lexer)?).is_some()),
            Setting::Actions => ("actions", self.actions.replace(read_names(lexer)?).is_some()),
            Setting::Observations => ("observations", self.observations.replace(read_names(lexer)?).is_some()),
            Setting::Start | Setting::StartInclude | Setting::StartExclude => {
                read_list(lexer)?;
                ("start", self.start.replace((setting, here)).is_some())
            }
        };
        if repeated { Err(here.locate(Error::new(format!("`{name}` is given twice")))) } else { Ok(()) }
    }

    /// The start belief, or `None` if the file has given none so far.
    pub fn start(&self, states: &Names<State>, rule: &mut RowRule) -> Result<Option<Belief>> {
        let Some((setting, here)) = self.start else { return Ok(None) };
        let belief = read_list(&mut { here }).and_then(|words| start_belief(setting, &words, states, rule));
        belief.map(Some).map_err(|error| here.locate(error))
    }
}

fn read_list<'a>(lexer: &mut Lexer<'a>) -> Result<Vec<&'a str>> {
    let mut words = Vec::new();
    while let Some(word) = lexer.list_item(words.is_empty())? {
        words.push(word);
        limits::check_count_so_far("item", words.len())?;
    }
    Ok(words)
}

/// Whether `word` was meant as a number, even if it is a malformed one such as `0,5`.
fn looks_numeric(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit() || b"+-.,/eE".contains(&byte))
        && word.starts_with(|first: char| !first.is_alphabetic())
        && word.contains(char::is_numeric)
}

fn read_names<I: Index>(lexer: &mut Lexer) -> Result<Names<I>> {
    let words = read_list(lexer)?;
    if let [count] = words[..] {
        if let Ok(count) = count.parse() {
            return Names::numbered(count);
        }
        if looks_numeric(count) {
            return Err(Error::new(format!("`{}` is not a number of {}s", excerpt(count), I::KIND))
                .with_help(format!("give a whole number from 1 to the limit of {}, or names", limits::MAX_ITEMS)));
        }
    }
    if let Some(word) = words.iter().find(|word| word.ends_with([',', ';'])) {
        return Err(Error::new(format!("the {} name `{}` ends in a separator", I::KIND, excerpt(word)))
            .with_help("put only spaces between names"));
    }
    Names::new(words.into_iter().map(String::from).collect())
}

fn start_belief(setting: Setting, words: &[&str], states: &Names<State>, rule: &mut RowRule) -> Result<Belief> {
    let no_mass = || Error::new("the start belief has no mass").with_help("leave at least one state to start in");
    if setting == Setting::Start {
        let is_name = |word: &&str| states.named(word).is_some_and(|state| word.parse() != Ok(state.position()));
        let numeric = |word: &&str| looks_numeric(word);
        match words {
            [word] if word.eq_ignore_ascii_case("uniform") && !is_name(word) => {
                return Belief::uniform(states.iter()).ok_or_else(no_mass);
            }
            [word] if states.find(word).is_ok() || (states.count() > 1 && word.parse::<usize>().is_ok()) => {}
            _ if words.iter().all(numeric) && (words.len() == states.count() || !words.iter().all(is_name)) => {
                let (mut row, mut size) = (Vec::new(), limits::Size::default());
                for (at, word) in (0..).zip(words) {
                    let number = parse_literal(word)?;
                    size.add_length(&number)?;
                    row.push((at, number));
                }
                if row.len() == states.count() {
                    return rule.apply(&row, || "the start belief".to_owned());
                }
                let message = format!("the start belief has {} numbers for {} states", words.len(), states.count());
                return Err(Error::new(message).with_help("give one for each state, or use `start include:`"));
            }
            _ => {}
        }
    }
    let mut listed = vec![false; states.count()];
    for word in words {
        listed[states.find(word)?.position()] = true;
    }
    let included = setting != Setting::StartExclude;
    Belief::uniform(states.iter().filter(|state| listed[state.position()] == included)).ok_or_else(no_mass)
}
