//! The certificate checker. Whatever it accepts about the tiger at horizon 3 must also be true.
#![no_main]

use evpo::{Blind, Solver, checker};
use evpo_fuzz::{TIGER, auditor};

const SEED: &str = include_str!("../seeds/checker/tiger");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(proved) = checker::check(bytes, 1 << 28) else { return };
    let (question, _) = SEED.split_once("blind").unwrap();
    if !bytes.starts_with(question.as_bytes()) {
        return;
    }
    let mut solver = Solver::new(&TIGER, &auditor().limits);
    for claim in proved.claims {
        let values =
            solver.action_values(TIGER.start(), 3, &[claim.blind.map_or(Blind::Forever, Blind::Steps)]).unwrap();
        let truth = values.q[0][claim.action].exact().unwrap();
        assert!(claim.lower <= truth && truth <= claim.upper, "accepted {claim:?}, but the value is {truth}");
    }
});
