//! Version 2: small certificates worked out by hand, and an edit that breaks each rule.

mod random;

use std::cell::Cell;
use std::fmt::Write;

use dashu_ratio::RBig;
use evpo::checker::Fault::{self, Malformed, TooLarge, Unproved};
use itertools::{Itertools, iproduct};

use super::{MEMORY, alone, check, edited, rules};

/// A guess pays 4 when it is right. Guessing `left` also shows the state, and `right` shows only noise.
///
/// A known state is worth 4/(1 − γ) = 8. From even odds, Q(left) = 2 + 8/2 = 6, so Q(right) = Q¹ = 2 + 6/2 = 5. With
/// no observations each step pays 2, so Q^∞ = 4.
const SHOWN: &str = r#"evpo-certificate 2
sense reward
discount 1/2
state "left"
state "right"
action "left"
action "right"
observation "low"
observation "high"
T 0:1
T 1:1
T 0:1
T 1:1
Z 0:1
Z 1:1
Z 0:1 1:2
Z 0:1 1:2
R 4 0
R 0 4
start 0:1 1:1
belief 0:1 1:1
horizon inf
blind 0 1 inf
support 0 1
support 0
support 1
upper
point 0 - 0:1 1:1
point 0 1 0:3 1:3
point inf - 0:1 1:1
move 0 0 1 3 -:1
move 1 1 1 3 -:1*2
move 2 0 0 1 -:2
move 2 0 1 1 -:2
corners 0 8 8
corners 1 8 8
corners inf 8 8
value 0 12
value 1 36
value 2 8
leap 1
root 0 0 1
root 0 1 6 0:0 1:0*2
root 1 0 2 -:0
root 1 1 2 -:0
root inf 0 2 -:2
root inf 1 2 -:2
done
lower
node 0 1 0
node 0 2 0
node 0 0 0
node inf 0 0
choose 0 0 0:0
choose 1 1 1
choose 2 0 0:0 1:1
choose 3 0 3
vector 0 8
vector 1 8
vector 2 8 4
vector 3 8 0
leap 1
root 0 0 0:0 1:1
root 0 1 2
root 1 0 2
root 1 1 2
root inf 0 3
root inf 1 3
done
claim 0 0 6 6 - -
claim 0 1 5 5 - -
claim 1 0 5 5 - -
claim 1 1 5 5 - -
claim inf 0 4 4 - -
claim inf 1 4 4 - -
end
"#;

/// (lower, upper) for Q(left), Q(right), Q¹ of both, and Q^∞ of both.
type Bounds<'a> = [(&'a str, &'a str); 4];

const FOR_EVER: Bounds = [("6", "6"), ("5", "5"), ("5", "5"), ("4", "4")];
/// With two steps left a known state is worth 6, and even odds 4 or, blind, 3.
const THREE_STEPS: Bounds = [("5", "5"), ("4", "4"), ("4", "4"), ("7/2", "7/2")];

fn number(text: &str) -> RBig {
    text.parse().unwrap()
}

fn hair() -> RBig {
    RBig::ONE / RBig::from(2).pow(300)
}

/// What rounding may cost in `backups` backups, when no reward or terminal value has a magnitude above `greatest`.
fn allowance(backups: usize, greatest: &RBig) -> RBig {
    greatest * RBig::from(backups) / RBig::from(1_u64 << 56)
}

#[track_caller]
fn assert_rejected(certificate: &str, fault: Fault, words: &str) {
    let Err(rejection) = check(certificate) else { panic!("`{words}` was accepted:\n{certificate}") };
    assert!(rejection.fault == fault && rejection.rule.contains(words), "{rejection:?}, not `{words}`:\n{certificate}");
}

/// `sections` prove `bounds`, for `blind 0 1 inf` and two actions, to within `slack`. They prove nothing tighter.
#[track_caller]
fn assert_tight(sections: &str, bounds: &[(RBig, RBig)], slack: &RBig) {
    let with_claims = |bounds: &[(RBig, RBig)]| {
        let claims = iproduct!(["0", "1", "inf"], 0..2).zip_eq(bounds);
        let claims = claims.map(|((k, action), (lower, upper))| format!("claim {k} {action} {lower} {upper} - -\n"));
        format!("{sections}{}end\n", { claims }.join(""))
    };
    let loose = bounds.iter().map(|(lower, upper)| (lower - slack, upper + slack)).collect_vec();
    check(with_claims(&loose)).unwrap_or_else(|rejection| panic!("{rejection} in\n{}", with_claims(&loose)));
    for (index, (lower, upper)) in bounds.iter().enumerate() {
        let mut false_claims = loose.clone();
        false_claims[index].0 = lower + hair();
        assert_rejected(&with_claims(&false_claims), Unproved, "lower bound is above");
        false_claims[index] = (lower - slack, upper - hair());
        assert_rejected(&with_claims(&false_claims), Unproved, "upper bound is below");
    }
}

/// [`SHOWN`], with every occurrence of each old text replaced.
#[track_caller]
fn shown(edits: &[(&str, &str)]) -> String {
    let replace = |text: String, (old, new): &(&str, &str)| {
        assert!(text.contains(old), "`{old}` is missing");
        text.replace(old, new)
    };
    edits.iter().fold(SHOWN.to_owned(), replace)
}

#[track_caller]
fn assert_proves(edits: &[(&str, &str)], bounds: Bounds) {
    let certificate = shown(edits);
    let slack = if certificate.contains("step") { allowance(3, &number("4")) } else { RBig::ZERO };
    let bounds = [0, 1, 2, 2, 3, 3].map(|index| (number(bounds[index].0), number(bounds[index].1)));
    assert_tight(certificate.split_once("claim").unwrap().0, &bounds, &slack);
}

const THREE: (&str, &str) = ("horizon inf", "horizon 3");
const STEPS: (&str, &str) = ("leap 1", "step 2");
const VAST: (&str, &str) = ("horizon inf", "horizon 1000000000000000001");
const VAST_STEPS: (&str, &str) = ("leap 1", "step 1000000000000000000");
const UNDISCOUNTED: (&str, &str) = ("discount 1/2", "discount 1");

#[test]
fn a_leap_proves_exact_values_at_an_infinite_horizon() {
    assert_eq!(check(SHOWN).unwrap().claims.len(), 6);
    assert_proves(&[], FOR_EVER);
    // The same outcomes, covered before the observation.
    assert_proves(&[("root 0 1 6 0:0 1:0*2", "root 0 1 6 -:1")], FOR_EVER);
    // A support may be named inside a section, and outlasts it.
    assert_proves(&[("support 1\n", ""), ("point inf", "support 1\npoint inf")], FOR_EVER);
    // A move at a branch that has no weight changes nothing.
    assert_proves(&[("move 0", "point 0 0 0:1\nmove 3 1 0 1\nvalue 3 8\nmove 0")], FOR_EVER);
}

#[test]
fn a_leap_moves_a_guess_as_far_as_it_must_in_either_direction() {
    // Every guess is 1 too high for each unit of mass, so δ is −1/2 above and 1/2 below.
    let upper = [(" 8 8", " 9 9"), ("0 12", "0 14"), ("1 36", "1 42"), ("value 2 8", "value 2 10")];
    let lower = [("0 8\n", "0 9\n"), ("1 8\n", "1 9\n"), ("2 8 4", "2 9 5"), ("3 8 0", "3 9 1")];
    assert_proves(&[upper, lower].concat(), FOR_EVER);
    // This backs up to 7, so δ is 1/2 for each unit of its mass of 2.
    assert_proves(&[("value 2 8", "value 2 6")], [("6", "13/2"), ("5", "11/2"), ("5", "11/2"), ("4", "4")]);
    // This backs up to 1, so δ = 1.
    assert_proves(&[("3 8 0", "3 8 2")], [("5", "6"), ("4", "5"), ("4", "5"), ("7/2", "4")]);
}

#[test]
fn a_leap_to_a_finite_horizon_allows_for_its_start() {
    // δ = 0, and κ is −4 above and 8 below. At the root they are multiplied by γ³.
    let bounds = [("5", "11/2"), ("4", "9/2"), ("4", "9/2"), ("3", "7/2")];
    assert_proves(&[THREE], bounds);
    // With γ = 1, δ is 4 above and 0 below.
    let (seen, blind) = ("4000000000000000006", "4000000000000000004");
    let bounds = [("2", seen), ("0", blind), ("0", blind), ("-2", "4000000000000000002")];
    assert_proves(&[VAST, UNDISCOUNTED], bounds);
}

#[test]
fn steps_prove_the_values_of_a_finite_horizon() {
    assert_proves(&[THREE, STEPS], THREE_STEPS);
    assert_proves(&[THREE, ("leap 1", "step 1\nstep 1")], THREE_STEPS);
    assert_proves(&[THREE, STEPS, UNDISCOUNTED], [("10", "10"), ("8", "8"), ("8", "8"), ("6", "6")]);
}

#[test]
fn a_move_or_a_choice_serves_the_steps_that_follow_it() {
    // For the second step the blind point has only the table's 8, and node 0 guesses wrong and gets 2.
    let upper = ("leap 1\nroot 0 0 1", "step 1\nmove 2 0 0 1\nstep 1\nroot 0 0 1");
    let bounds = [("4", "5"), ("4", "4"), ("4", "4"), ("7/2", "4")];
    assert_proves(&[THREE, upper, ("leap 1", "step 1\nchoose 0 1 0\nstep 1")], bounds);
}

#[test]
fn without_a_future_only_the_first_reward_counts() {
    let (myopic, two) = (("discount 1/2", "discount 0"), [("2", "2"); 4]);
    assert_proves(&[myopic, THREE, STEPS], two);
    for horizon in [("horizon", "horizon"), THREE, VAST] {
        assert_proves(&[myopic, horizon], two);
    }
}

#[test]
fn an_entry_lowers_the_table_and_the_corners() {
    // From a third state every action leads to even odds and shows nothing, so it is worth 6/2, or blind 4/2.
    let third = [
        ("action \"left\"", "state \"undrawn\"\naction \"left\""),
        ("T 1:1\n", "T 1:1\nT 0:1 1:1\n"),
        ("Z 1:1\n", "Z 1:1\nZ 0:1\n"),
        ("R 4 0\nR 0 4", "Z 0:1\nR 4 0 0\nR 0 4 0"),
        ("belief 0:1 1:1", "belief 2:1"),
        (" 8 8", " 8 8 4"),
        ("root inf 0 2 -:2", "root inf 0 1"),
        ("root inf 1 2 -:2", "root inf 1 1"),
    ];
    assert_proves(&third, [("4", "4"), ("3", "3"), ("3", "3"), ("2", "4")]);
    let entries = ("corners inf 8 8 4", "corners inf 8 8 2\nentry inf 2 0 2 -:2\nentry inf 2 1 2 -:2");
    assert_proves(&[&third[..], &[entries]].concat(), [("4", "4"), ("3", "3"), ("3", "3"), ("2", "2")]);
}

#[test]
fn the_best_root_of_any_section_counts() {
    let worse = "upper\ncorners 0 8 8\ncorners 1 8 8\ncorners inf 8 8\nleap 1\nroot 1 0 1\ndone\n\
        lower\nnode 0 0 0\nchoose 0 0 0\nvector 0 8 0\nleap 1\nroot 1 0 0\ndone\nlower\ndone\n";
    assert_proves(&[("upper\n", &format!("{worse}upper\n"))], FOR_EVER);
    assert_proves(&[("claim 0 0", &format!("{worse}claim 0 0"))], FOR_EVER);
}

#[test]
fn a_cost_model_starts_from_its_terminal_vectors_and_mixes_with_stages() {
    // At horizon 1 a section has arrived at once, and K = 7 is the level `inf`.
    let sections = "upper\npoint 0 0 0:1 1:1\npoint inf - 0:1 1:1\nroot 0 0 2 -:0\nroot inf 0 2 -:1\ndone\n\
        lower\nnode 0 0 0\nnode 0 0 1\nnode inf 0 1\nroot 0 0 0:0 1:1\nroot 7 0 2\ndone\nstage 1 0";
    let both = edited(&edited(rules::COSTS, "certificate 1", "certificate 2"), "stage 1 0", sections);
    for proof in ["- -", "1 -", "- [.]"] {
        let certificate = edited(&both, "7 7 0 [.]", &format!("7 7 {}", proof.replace('1', "0")));
        check(edited(&certificate, "5 5 0 .", "5 5 - -")).unwrap();
        assert_rejected(&edited(&certificate, "7 7", "701/100 8"), Unproved, "lower bound");
        assert_rejected(&edited(&certificate, "7 7", "6 699/100"), Unproved, "upper bound");
    }
    // Only a claim with no plan and no term may stand in another stage.
    let elsewhere = |proof| {
        edited(&both, "claim 7 0 7 7 0 [.]\n", "").replace("stage 1 1", &format!("claim 7 0 7 7 {proof}\nstage 1 1"))
    };
    check(elsewhere("- -")).unwrap();
    assert_rejected(&elsewhere("0 -"), Unproved, "wrong stage");
    assert_rejected(&elsewhere("- ."), Unproved, "wrong stage");
    assert_rejected(&edited(&both, "node inf", "node 1"), Unproved, "this level");
    assert_rejected(&edited(&both, "stage 1 1", "lower\ndone\nstage 1 1"), Malformed, "follow a stage");
}

#[test]
fn version_1_has_none_of_version_2() {
    let old = ("certificate 2", "certificate 1");
    assert_rejected(&shown(&[old]), Malformed, "infinite horizon needs version 2");
    assert_rejected(&shown(&[old, THREE]), Malformed, "section needs version 2");
    for proof in ["5 5 - .", "5 5 0 -"] {
        assert_rejected(&edited(rules::COSTS, "5 5 0 .", proof), Malformed, "needs version 2");
    }
    for certificate in rules::valid() {
        check(edited(&certificate, "certificate 1", "certificate 2")).unwrap();
    }
}

/// (old text, new text, kind of fault, words in the message), on [`SHOWN`].
#[rustfmt::skip]
const BREAKS: &[(&str, &str, Fault, &str)] = &[
    ("discount 1/2", "discount 1", Malformed, "discount below 1"),
    ("claim 0 0", "stage 1 0\nclaim 0 0", Unproved, "no stages"),
    ("6 6 - -", "6 6 0 -", Unproved, "wrong stage"),
    ("6 6 - -", "6 6 - .", Unproved, "wrong stage"),
    ("claim 1 1 5 5 - -\n", "", Unproved, "a claim for every action"),
    ("claim 1 1", "claim 1 0", Unproved, "twice"),
    ("upper\n", "claim 0 0 0 9 - -\nupper\n", Unproved, "no `root`"),
    ("root 1 1 2 -:0\n", "", Unproved, "no `root`"),
    ("root 1 1 2\n", "", Unproved, "no `root`"),
    ("upper\n", "upper 1\n", Malformed, "too many"),
    ("done\nlower", "lower", Malformed, "`root` or `done`"),
    ("done\nclaim", "claim", Malformed, "`root` or `done`"),
    ("done\nlower", "value 0 1\ndone\nlower", Malformed, "`root` or `done`"),
    ("value 0", "point 0 - 0:1\nvalue 0", Malformed, "come first"),
    ("vector 0", "node 0 0 0\nvector 0", Malformed, "come first"),
    ("value 0", "choose 0 0 0\nvalue 0", Malformed, "in an upper section"),
    ("vector 0", "value 0 1\nvector 0", Malformed, "in a lower section"),
    ("leap 1\n", "", Unproved, "one step from the horizon"),
    ("leap 1", "step 1", Unproved, "infinite horizon"),
    ("leap 1", "leap 1\nleap 1", Unproved, "only from its start"),
    ("leap 1", "leap 0", Malformed, "positive"),
    ("root 1 0", "root 2 0", Unproved, "this level"),
    ("root 1 0", "root 1 2", Unproved, "no action 2"),

    ("point 0 -", "point 2 -", Unproved, "this level"),
    ("blind 0 1 inf", "blind 0 1", Unproved, "this level"),
    ("blind 0 1 inf", "blind inf", Unproved, "this level"),
    ("point 0 1", "point 1 1", Unproved, "must be at level 0"),
    ("point inf -", "point inf 0", Unproved, "must be at level 0"),
    ("point 0 1", "point 0 2", Unproved, "no action 2"),
    ("point 0 - 0:1", "point 0 - 0:0", Malformed, "positive"),
    ("move 0 0", "move 3 0", Unproved, "no point 3"),
    ("move 0 0", "move 0 1", Unproved, "no branch 1"),
    ("move 1 1", "move 1 2", Unproved, "no branch 2"),
    ("move 0 0 1", "move 0 0 2", Unproved, "no action 2"),
    ("value 0", "entry 2 0 0 1\nvalue 0", Unproved, "this level"),
    ("value 0", "entry 0 2 0 1\nvalue 0", Unproved, "no state 2"),
    ("value 0", "entry 1 0 0 1000 -:0\nvalue 0", Unproved, "does not fit at state 1"),
    ("corners 1 8 8\n", "", Unproved, "a guess for every bound"),
    ("value 2 8\n", "", Unproved, "a guess for every bound"),
    ("leap 1", "done\nupper\nleap 1", Unproved, "a guess for every bound"),
    ("corners 1 8 8", "corners 1 8", Malformed, "too few"),
    ("corners 1 8 8", "corners 1 8 8 8", Malformed, "too many"),
    ("value 2 8", "value 2 17/2", Malformed, "whole number"),
    ("value 2 8", "value 3 8", Unproved, "no point 3"),
    ("corners 1 8 8", "corners 1 8 7", Unproved, "upper bound"),
    ("move 2 0 1 1 -:2\n", "", Unproved, "upper bound"),

    ("1 3 -:1\n", "1 0 -:1\n", Malformed, "positive"),
    ("1 3 -:1\n", "1 3 -:1*0\n", Malformed, "positive"),
    ("1 3 -:1\n", "1 3 -:1*-1\n", Malformed, "whole number"),
    ("1 3 -:1\n", "1 3 -:\n", Malformed, "whole number"),
    ("1 3 -:1\n", "1 3 1\n", Malformed, "tag:points"),
    ("1 3 -:1\n", "1 3 -:3\n", Unproved, "no point 3"),
    ("1 3 -:1\n", "1 2999999 -:1*1000000\n", Unproved, "does not fit"),
    ("1 3 -:1\n", "1 3 -:1,1\n", Unproved, "does not fit"),
    ("1 3 -:1\n", "1 9 -:1 -:1\n", Malformed, "only leg"),
    ("1 3 -:1\n", "1 9 -:1 0:0\n", Malformed, "only leg"),
    ("1 3 -:1\n", "1 9 0:0 -:1\n", Malformed, "increasing"),
    ("1 3 -:1\n", "1 9 0:0 0:0\n", Malformed, "increasing"),
    ("1 3 -:1\n", "1 9 1:0 0:0\n", Malformed, "increasing"),
    ("1 3 -:1\n", "1 9 2:0\n", Unproved, "no observation 2"),
    ("1 3 -:1\n", "1 3 -:0\n", Unproved, "wrong sensor"),
    ("1 3 -:1\n", "0 3 -:1\n", Unproved, "wrong sensor"),
    ("1 3 -:1\n", "1 99 0:1\n", Unproved, "wrong sensor"),
    ("1 3 -:1\n", "1 99 0:2\n", Unproved, "level after"),
    ("1 3 -:1\n", "0 99 0:0\n", Unproved, "does not fit at state 1"),
    ("move 1 1 1", "move 1 0 1", Unproved, "does not fit"),
    ("6 0:0 1:0*2", "6 0:0*2 1:0", Unproved, "does not fit"),
    ("6 0:0 1:0*2", "5999999 0:0*1000000", Unproved, "does not fit"),
    ("6 0:0 1:0*2", "6 1:0*2", Unproved, "upper bound"),
    ("root 1 0 2 -:0", "root 1 0 1 -:0", Unproved, "does not fit"),
    ("root 1 0 2 -:0", "root 1 0 6 -:1", Unproved, "wrong sensor"),
    ("root 1 0 2 -:0", "root 1 0 2 -:2", Unproved, "level after"),
    ("root inf 0 2 -:2", "root inf 0 2 -:0", Unproved, "level after"),
    ("root 1 1 2 -:0", "root 1 1 6 0:0", Unproved, "observation that is lost"),

    ("node 0 1 0", "node 2 1 0", Unproved, "this level"),
    ("node 0 1 0", "node 0 3 0", Unproved, "no support 3"),
    ("node 0 1 0", "node 0 1 1", Unproved, "no terminal vector 1"),
    ("choose 3 0 3\n", "", Unproved, "node 3 has no choice"),
    ("choose 3 0 3", "choose 4 0 3", Unproved, "no node 4"),
    ("choose 3 0 3", "choose 3 2 3", Unproved, "no action 2"),
    ("choose 3 0 3", "choose 3 0 4", Unproved, "no node 4"),
    ("choose 3 0 3", "choose 3 0", Malformed, "too few"),
    ("choose 3 0 3", "choose 3 0 2", Unproved, "level after"),
    ("choose 3 0 3", "choose 3 0 0:3 1:3", Unproved, "observation that is lost"),
    ("choose 3 0 3", "choose 3 1 3", Unproved, "lower bound"),
    ("2 0 0:0 1:1", "2 0 0:0 1:3", Unproved, "level after"),
    ("2 0 0:0 1:1", "2 0 0:0", Unproved, "observation 1 can follow"),
    ("2 0 0:0 1:1", "2 0 0:0 1:0", Unproved, "not defined at state 1"),
    ("2 0 0:0 1:1", "2 0 1", Unproved, "not defined at state 0"),
    ("2 0 0:0 1:1", "2 0 1:1 0:0", Malformed, "increase"),
    ("2 0 0:0 1:1", "2 0 0 1", Malformed, "observation:node"),
    ("2 0 0:0 1:1", "2 0 0:0 1:1 2:1", Unproved, "no observation 2"),
    ("vector 1 8\n", "", Unproved, "a guess for every bound"),
    ("vector 1 8", "vector 1 8 8", Malformed, "too many"),
    ("vector 2 8 4", "vector 2 8", Malformed, "too few"),
    ("root 0 0 0:0 1:1", "root 0 0 1:1", Unproved, "observation 0 can follow"),
    ("root 0 1 2\n", "root 0 1 0:0 1:1\n", Unproved, "not defined"),
    ("root 1 0 2\n", "root 1 0 0:0 1:1\n", Unproved, "observation that is lost"),
    ("root inf 0 3", "root inf 0 2", Unproved, "level after"),
];

#[test]
fn each_broken_rule_is_named() {
    for &(old, new, fault, words) in BREAKS {
        assert_rejected(&edited(SHOWN, old, new), fault, words);
    }
    for (steps, fault, words) in [
        ("step 0", Malformed, "at least 1"),
        ("step 1", Unproved, "one step from the horizon"),
        ("step 3", Unproved, "past the horizon"),
        ("step 1\nstep 2", Unproved, "past the horizon"),
        ("step 1\nstep 18446744073709551615", Unproved, "past the horizon"),
        ("leap 1\nstep 1", Unproved, "past the horizon"),
        ("step 1\nleap 1", Unproved, "only from its start"),
    ] {
        assert_rejected(&shown(&[THREE, ("leap 1", steps)]), fault, words);
    }
    assert_rejected(&shown(&[THREE, STEPS, ("choose 3 0 3\n", "")]), Unproved, "no choice");
    for length in 0..SHOWN.trim_end().len() {
        assert!(check(&SHOWN[..length]).is_err(), "{length} bytes were accepted");
    }
}

#[test]
fn sensors_are_compared_as_written() {
    let borrowed = ("move 0 0 1", "move 0 0 0");
    let with_rows = |rows| shown(&[borrowed, ("Z 0:1\nZ 1:1\n", rows)]);
    // The lower section no longer fits this model, so the upper one has passed.
    assert_rejected(&with_rows("Z 0:1 1:2\nZ 0:1 1:2\n"), Unproved, "not listed");
    assert_rejected(&with_rows("Z 0:1 1:2\nZ 0:2 1:4\n"), Unproved, "wrong sensor");
}

#[test]
fn vast_counts_end_soon() {
    // Rounded bounds stop changing, and the steps that are left cost nothing.
    let settled = shown(&[VAST, VAST_STEPS]);
    let claims = iproduct!(["0", "1", "inf"], 0..2).map(|(k, action)| format!("claim {k} {action} 3 7 - -\n")).join("");
    check(format!("{}{claims}end", settled.split_once("claim").unwrap().0)).unwrap();
    assert_rejected(&shown(&[VAST]), TooLarge, "memory");
    for k in [1 << 30, usize::MAX] {
        assert_rejected(&shown(&[("blind 0 1", &format!("blind 0 1 {k}"))]), TooLarge, "memory");
    }
}

#[test]
fn steps_that_never_settle_can_be_stopped() {
    let (upper, lower) =
        (shown(&[VAST, VAST_STEPS, UNDISCOUNTED]), "lower\nnode 0 1 0\nchoose 0 0 0\nstep 1000000000000\n");
    for certificate in [edited(&upper, "upper\n", lower), upper] {
        let asked = Cell::new(0);
        let stopped = || asked.replace(asked.get() + 1) > 1000;
        assert!(alone::check_until(certificate.as_bytes(), MEMORY, &stopped).unwrap_err().rule.contains("stopped"));
    }
}

#[test]
fn memory_is_paid_for_and_given_back() {
    let within =
        |certificate: String| evpo::checker::check(certificate.as_bytes(), 1 << 16).map_err(|no| no.fault).map(drop);
    let repeated = |line: &str| edited(SHOWN, line, &line.repeat(2000));
    assert_eq!(within(repeated("point inf - 0:1 1:1\n")), Err(TooLarge));
    assert_eq!(within(repeated("node inf 0 0\n")), Err(TooLarge));
    assert_eq!(within(repeated("move 2 0 0 1 -:2\n")), Ok(()));
    assert_eq!(within(repeated("choose 2 0 0:0 1:1\n")), Ok(()));
    assert_eq!(within(edited(SHOWN, "upper\n", &("upper\npoint 0 - 0:1\ndone\n".repeat(2000) + "upper\n"))), Ok(()));
    let long = shown(&[("horizon inf", "horizon 2001"), ("leap 1", "step 2000"), UNDISCOUNTED]);
    assert_eq!(within(long), Err(Unproved));
}
