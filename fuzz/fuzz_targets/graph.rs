//! The `.pg` reader.
#![no_main]

use evpo_fuzz::{TIGER, auditor, save};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(mut graph) = evpo::PolicyGraph::read(&TIGER, save("input.pg", bytes), Some(0)) {
        drop(auditor().policy(&mut graph));
    }
});
