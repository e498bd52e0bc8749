//! The reader of SARSOP's `.policy` files.
#![no_main]

use evpo::AlphaVectors;
use evpo::audit::Values;
use evpo_fuzz::{TIGER, auditor, save};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(mut vectors) = AlphaVectors::read_sarsop(&TIGER, save("input.policy", bytes)) {
        // Bounding the infinite-horizon value would take nearly all the time.
        drop(evpo::Auditor { values: Some(Values::Finite), ..auditor() }.policy(&mut vectors));
    }
});
