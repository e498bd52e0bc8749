//! POMDPX files against their `.pomdp` twins.

use evpo::{Blind, Limits, Solver};

use super::{exact_values, model};

#[test]
#[ignore = "needs EVPO_CORPUS"]
fn twins_have_the_same_action_values() {
    for (pomdpx, pomdp, horizon) in [
        ("appl__Tiger", "appl__Tiger", 6),
        ("sarsopjl__tiger", "classic__tiger.95", 6),
        ("pypomdp2__tiger", "classic__tiger.95", 6),
        ("appl__Hallway", "classic__hallway", 2),
        ("homework1__pulak", "homework1__pulak", 2),
    ] {
        let [factored, flat] = [format!("pomdpx/{pomdpx}.pomdpx"), format!("pomdp/{pomdp}.pomdp")].map(|file| {
            exact_values(&mut Solver::new(&model(file), &Limits::none()), horizon, &[Blind::NEVER, Blind::Forever])
        });
        assert_eq!(factored, flat, "{pomdpx}");
    }
}
