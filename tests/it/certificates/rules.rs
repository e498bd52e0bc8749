//! Small certificates worked out from the definitions, and for each rule an edit that breaks that rule alone.

use evpo::checker::Fault::{self, Malformed, Unproved};

use super::{check, claims, edited};

/// A guess of `left` or `right` pays 4 when it is right. Guessing `left` also gives a hint, true 3 times in 4.
///
/// With weights (x, y) on the first two states, V₂(3, 1) = V₂(1, 3) = 18, V₂(1, 1) = 7 and V₂(1, 0) = 6. The table
/// at the stage (2, 0) gives 20, 20, 8 and 6.
pub const GUESS: &str = r#"evpo-certificate 1
sense reward
discount 1/2
state "left"
state "right"
state "not yet drawn"
action "left"
action "right"
observation "low"
observation "high"
T 0:1
T 1:1
T 0:1 1:1
T 0:1
T 1:1
T 0:1 1:1
Z 0:3 1:1
Z 0:1 1:3
Z 0:1
Z 0:1 1:2
Z 0:1 1:2
Z 0:1
R 4 0 0
R 0 4 0
start 2:1
belief 0:1 1:1
horizon 3
blind 0 inf
support 0 1
support 0
support 2
stage 1 0
plan 0 0 0
plan 0 1 0
stage 2 0
plan 0 0 0 1
plan 0 1 1
lemma 0:3 1:1 ([])
lemma 0:1 1:3 (.[..])
lemma 0:1 1:1 ([][])
lemma 0:1 .
stage 3 0
plan 0 0 0 1
plan 0 1 0
claim 0 0 17/4 17/4 0 [{0}{1}]
claim 0 1 15/4 15/4 1 [([][])^0;]
stage 1 1
plan 0 0 0
stage 2 2
plan 0 0 0
lemma 0:1 1:1 ([][])
stage 3 3
plan 0 0 0
plan 0 1 0
claim inf 0 7/2 7/2 0 [{0}]
claim inf 1 7/2 7/2 1 [{0*5}]
end
"#;

/// Each step costs 1, and the last observation says which of two terminal costs to take.
pub const COSTS: &str = r#"evpo-certificate 1
sense cost
discount 1/2
state "a"
state "b"
action "wait"
observation "a"
observation "b"
T 0:1
T 1:1
Z 0:1
Z 1:1
R 1 1
terminal 8 16
terminal 16 8
start 0:1 1:1
belief 0:1 1:1
horizon 1
blind 0 7
support 0 1
stage 1 0
plan 0 0 0 1
claim 0 0 5 5 0 .
stage 1 1
plan 0 0 1
claim 7 0 7 7 0 [.]
end
"#;

const FIRST_CLAIM: &str = "claim 0 0 17/4 17/4 0 [{0}{1}]";

/// Before the draw, Q₃ is 9/4 and 7/4. The table gives 5/2 and 2 until it is tightened.
pub fn tightened() -> String {
    let before = GUESS[..GUESS.find("stage 3 0").unwrap()].replace("belief 0:1 1:1", "belief 2:1").replace(" inf", "");
    before
        + "stage 3 0\ntighten 2 0 [{0}{1}]\ntighten 2 1 [{2}{2}]\ntighten 2 1 []\nplan 2 0 0 1\nplan 2 1 0\n"
        + "claim 0 0 9/4 9/4 0 .\nclaim 0 1 7/4 7/4 1 .\nend\n"
}

/// One state and one action, with a claim whose term is `depth` brackets deep.
pub fn nested(depth: usize) -> String {
    let header = "evpo-certificate 1\nsense reward\ndiscount 1\nstate \"s\"\naction \"a\"\nobservation \"o\"\n\
        T 0:1\nZ 0:1\nR 1\nstart 0:1\nbelief 0:1\nhorizon 200\nblind 0\nsupport 0\n";
    let stages: String = (1..=200).map(|n| format!("stage {n} 0\nplan 0 0 0\n")).collect();
    format!("{header}{stages}claim 0 0 200 200 0 {}{}\nend\n", "[(".repeat(depth), ")]".repeat(depth))
}

/// Terms that bound V₂(3, 1) by 19, and so Q₃ by 69/16.
const PARTIAL_COVERS: [&str; 3] = ["[{2}{1}]", "[{2,3*2}{1}]", "[{2*2,3}{1}]"];

pub fn valid() -> Vec<String> {
    let mut valid = vec![GUESS.to_owned(), COSTS.to_owned(), tightened(), nested(64)];
    valid.extend(PARTIAL_COVERS.map(|term| edited(GUESS, FIRST_CLAIM, &format!("claim 0 0 -1 69/16 0 {term}"))));
    // A lemma covers none of a belief that lacks one of its states.
    valid.push(edited(&edited(GUESS, "lemma 0:1 .", "lemma 0:1 {2}"), FIRST_CLAIM, "claim 0 0 4 69/16 0 [{2,3*2}{1}]"));
    valid.push(edited(GUESS, FIRST_CLAIM, "claim 0 0 34/8 9/2 0 []"));
    valid.push(format!("\u{feff}{}", GUESS.replace('\n', "\r\n")));
    valid.push(GUESS.trim_end().to_owned());
    valid
}

/// (old text, new text, kind of fault, words in the message), on [`GUESS`].
#[rustfmt::skip]
const BREAKS: &[(&str, &str, Fault, &str)] = &[
    ("evpo-certificate 1", "evpo-certificate 3", Malformed, "version"),
    ("sense reward", "sense profit", Malformed, "sense"),
    ("sense reward\n", "", Malformed, "expected `sense`"),
    ("discount 1/2", "discount 3/2", Malformed, "from 0 to 1"),
    ("discount 1/2", "discount -1/2", Malformed, "from 0 to 1"),
    ("discount 1/2", "discount 1/0", Malformed, "positive"),
    ("discount 1/2", "discount 1/-2", Malformed, "whole number"),
    ("discount 1/2", "discount 0.5", Malformed, "whole number"),
    ("state \"left\"", "state left", Malformed, "JSON string"),
    ("action \"right\"", "action \"left\"", Malformed, "repeated"),
    ("observation \"low\"\nobservation \"high\"\n", "", Malformed, "expected `observation`"),
    ("T 0:1\n", "", Malformed, "expected `T`"),
    ("T 0:1\n", "T\n", Malformed, "too few"),
    ("T 0:1\n", "T 0\n", Malformed, "index:weight"),
    ("T 0:1\n", "T 0:1 1:0\n", Malformed, "positive"),
    ("T 0:1\n", "T 0:2 1:-1\n", Malformed, "whole number"),
    ("T 0:1\n", "T 0:1_0\n", Malformed, "whole number"),
    ("T 0:1\n", "T 0:1 0:1\n", Malformed, "increase"),
    ("T 0:1\n", "T 3:1\n", Unproved, "no state 3"),
    ("Z 0:1\n", "Z 2:1\n", Unproved, "no observation 2"),
    ("R 4 0 0", "R 4 0", Malformed, "one value for each state"),
    ("start", "terminal 0 0 0 0\nstart", Malformed, "one value for each state"),
    ("belief 0:1 1:1", "belief 1:1 0:1", Malformed, "increase"),
    ("horizon 3", "horizon 0", Malformed, "at least 1"),
    ("horizon 3", "horizon 3 3", Malformed, "too many"),
    ("blind 0 inf", "blind 0 inf 0", Malformed, "repeated"),
    ("support 2", "support 2 2", Malformed, "increase"),
    ("support 2", "support 3", Unproved, "no state 3"),
    ("stage 1 0", "lemma 0:1 .\nstage 1 0", Malformed, "`support` or `stage`"),
    ("stage 2 0", "remark\nstage 2 0", Malformed, "no known word"),
    ("stage 1 1", "stage 2 1\nstage 1 1", Unproved, "no claim passes"),
    ("stage 1 1", "stage 4 0\nstage 1 1", Unproved, "no claim passes"),
    ("stage 1 1", "stage 1 0\nstage 1 1", Unproved, "already open"),
    ("stage 1 1\nplan 0 0 0\n", "", Unproved, "stage after is not open"),
    ("stage 3 0", "tighten 3 0 .\nstage 3 0", Unproved, "no state 3"),
    ("stage 3 0", "tighten 0 2 .\nstage 3 0", Unproved, "no action 2"),
    ("plan 0 0 0\n", "plan 3 0 0\n", Unproved, "no support 3"),
    ("plan 0 0 0\n", "plan 0 2 0\n", Unproved, "no action 2"),
    ("plan 0 0 0\n", "plan 0 0 1\n", Unproved, "no plan 1"),
    ("plan 0 0 0\n", "plan 0 0\n", Malformed, "too few"),
    ("plan 0 0 0\n", "plan 1 0 0\n", Unproved, "not defined at state 1"),
    ("plan 0 1 0\n", "plan 1 1 0\n", Unproved, "not defined at state 1"),
    ("plan 0 0 0 1", "plan 0 0 0 1 1", Unproved, "each possible observation"),
    ("stage 2 2\nplan 0 0 0", "stage 2 2\nplan 0 0 0 0", Unproved, "observation that is lost"),
    ("plan 0 0 0 1", "plan 0 0 1 0", Unproved, "lower bound"),
    ("lemma 0:1 .", "lemma .", Malformed, "needs a term"),
    ("lemma 0:1 .", "lemma 0:1 {3}", Unproved, "no lemma 3"),
    ("lemma 0:1 .", "lemma 0:1 ^0;", Unproved, "no earlier outcome 0"),
    ("lemma 0:1 .", "lemma 0:1 []", Malformed, "expected a value term"),
    ("lemma 0:1 .", "lemma 0:1 (())", Malformed, "expected an action term"),
    ("lemma 0:1 .", "lemma 0:1 ..", Malformed, "follows the term"),
    ("lemma 0:1 .", "lemma 0:1 (...)", Unproved, "more parts than there are actions"),
    ("lemma 0:1 .", "lemma 0:1 ([...])", Unproved, "more parts than its action has outcomes"),
    ("lemma 0:1 .", "lemma 0:1 ([([()])])", Unproved, "(0, 0)"),
    ("lemma 0:1 .", "lemma 0:1 {0*0}", Malformed, "positive"),
    ("lemma 0:1 .", "lemma 0:1 {0,1*-1}", Malformed, "whole number"),
    ("lemma 0:1 .", "lemma 0:1 {}", Malformed, "whole number"),
    ("lemma 0:1 .", "lemma 0:1 {0", Malformed, "expected `}`"),
    ("lemma 0:3 1:1 ([])", "lemma 0:3 1:1 (.)", Unproved, "upper bound"),
    ("[{0}]", "[{0}.]", Unproved, "more parts than its action has outcomes"),
    ("[{0}]", "[{1}]", Unproved, "no lemma 1"),
    ("[{0}{1}]", "[{1}{0}]", Unproved, "upper bound"),
    ("[{0}{1}]", "[{0}]", Unproved, "upper bound"),
    ("[{0}{1}]", "[{0}^0;]", Unproved, "upper bound"),
    ("([][])^0;", "([][])^1;", Unproved, "no earlier outcome 1"),
    ("([][])^0;", "([][])([^0;])", Unproved, "no earlier outcome 0"),
    ("([][])^0;", "([])^0;", Unproved, "upper bound"),
    ("17/4 17/4", "4250001/1000000 5", Unproved, "lower bound"),
    ("17/4 17/4", "4 4249999/1000000", Unproved, "upper bound"),
    ("claim 0 0 17/4 17/4 0", "claim 0 0 0 17/4 1", Unproved, "begins with another action"),
    ("claim 0 0 17/4 17/4 0", "claim 0 0 17/4 17/4 2", Unproved, "no plan 2"),
    ("stage 3 0\nplan 0", "stage 3 0\nplan 1", Unproved, "not defined on the whole belief"),
    ("claim 0 0", "claim 0 2", Unproved, "no action 2"),
    ("claim 0 0", "claim inf 0", Unproved, "wrong stage"),
    ("claim inf 0", "claim 3 0", Unproved, "not in `blind`"),
    ("claim 0 1 15/4 15/4 1 [([][])^0;]", FIRST_CLAIM, Unproved, "twice"),
    ("claim inf 1 7/2 7/2 1 [{0*5}]\n", "", Unproved, "a claim for every action"),
    ("end\n", "", Malformed, "cut short"),
    ("end\n", "end\nend\n", Malformed, "follows `end`"),
];

pub fn broken() -> Vec<(String, Fault, &'static str)> {
    let mut broken: Vec<_> =
        BREAKS.iter().map(|&(old, new, fault, words)| (edited(GUESS, old, new), fault, words)).collect();
    let short = |term| edited(GUESS, FIRST_CLAIM, &format!("claim 0 0 -1 68999/16000 0 {term}"));
    broken.extend(PARTIAL_COVERS.map(|term| (short(term), Unproved, "upper bound")));
    broken.extend([
        (edited(&tightened(), "tighten 2 0 [{0}{1}]", "tighten 0 0 [{0}{1}]"), Unproved, "upper bound"),
        (edited(COSTS, "5 5", "501/100 6"), Unproved, "lower bound"),
        (edited(COSTS, "5 5", "4 499/100"), Unproved, "upper bound"),
        (edited(COSTS, "7 7 0 [.]", "7 7 0 ."), Unproved, "lower bound"),
        (edited(COSTS, "sense cost", "sense reward"), Unproved, "upper bound"),
        (nested(65), Malformed, "64 deep"),
    ]);
    broken
}

#[test]
fn valid_certificates_are_accepted() {
    for certificate in valid() {
        check(&certificate).unwrap_or_else(|rejection| panic!("{rejection} in\n{certificate}"));
    }
    let expected = ["15/4 ≤ Q^0(1) ≤ 15/4", "17/4 ≤ Q^0(0) ≤ 17/4", "7/2 ≤ Q^inf(0) ≤ 7/2", "7/2 ≤ Q^inf(1) ≤ 7/2"];
    assert_eq!(claims(&check(GUESS).unwrap()), expected);
    assert_eq!(claims(&check(COSTS).unwrap()), ["5 ≤ Q^0(0) ≤ 5", "7 ≤ Q^7(0) ≤ 7"]);
}

#[test]
fn each_broken_rule_is_named() {
    for (certificate, fault, words) in broken() {
        let Err(rejection) = check(&certificate) else { panic!("`{words}` was accepted:\n{certificate}") };
        assert!(
            rejection.fault == fault && rejection.rule.contains(words),
            "{rejection:?}, not `{words}`:\n{certificate}"
        );
    }
}

#[test]
fn a_rejection_names_its_line() {
    let line = GUESS.lines().position(|line| line == FIRST_CLAIM).unwrap() + 1;
    let rejection = check(edited(GUESS, "17/4 17/4", "4 4")).unwrap_err();
    assert_eq!(rejection.to_string(), format!("line {line}: the claim's upper bound is below what is proved"));
}

#[test]
fn no_truncated_certificate_is_accepted() {
    for length in 0..GUESS.trim_end().len() {
        assert!(check(&GUESS[..length]).is_err(), "{length} bytes were accepted");
    }
}
