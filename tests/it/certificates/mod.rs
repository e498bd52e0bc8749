//! Certificates and their two checkers.

/// The checker is built here too, with none of its crate around it, so it cannot import the solver.
#[allow(dead_code, unused_imports)]
#[path = "../../../src/checker/mod.rs"]
mod alone;
mod command;
mod lean;
mod limits;
mod mutation;
mod rules;
mod sections;
mod written;

use evpo::checker::{Proved, Rejection};

const MEMORY: usize = 1 << 30;

fn check(certificate: impl AsRef<[u8]>) -> Result<Proved, Rejection> {
    evpo::checker::check(certificate.as_ref(), MEMORY)
}

/// `text` with the first `old` replaced.
#[track_caller]
fn edited(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "`{old}` is missing");
    text.replacen(old, new, 1)
}

/// Each claim as `LOWER ≤ Q^K(ACTION) ≤ UPPER`, sorted.
fn claims(proved: &Proved) -> Vec<String> {
    let spell = |claim: &evpo::checker::Claim| {
        let k = claim.blind.map_or("inf".to_owned(), |k| k.to_string());
        format!("{} ≤ Q^{k}({}) ≤ {}", claim.lower, claim.action, claim.upper)
    };
    itertools::sorted(proved.claims.iter().map(spell)).collect()
}

#[test]
fn the_checker_works_without_the_rest_of_the_crate() {
    assert_eq!(alone::check(rules::GUESS.as_bytes(), MEMORY).unwrap().claims.len(), 4);
}
