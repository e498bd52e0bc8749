//! Audits, through the library and the command.

mod agents;
mod claims;
mod corpus;
mod estimates;
mod evaluation;
mod files;
mod infinite;
#[cfg(unix)]
mod pages;
#[cfg(unix)]
mod programs;

use evpo::{Model, Rational, Value};

fn builtin(name: &str) -> Model {
    evpo::load(name, &Default::default()).unwrap()
}

fn number(text: &str) -> Rational {
    evpo::parse_number(text).unwrap()
}

#[track_caller]
fn exact<'a>(value: impl Into<Option<&'a Value>>) -> Rational {
    value.into().expect("the value is defined").exact().expect("the value is exact")
}
