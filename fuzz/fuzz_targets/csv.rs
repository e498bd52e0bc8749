//! The reader of estimates in CSV.
#![no_main]

use evpo_fuzz::{TIGER, auditor};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(table) = evpo::EstimateTable::parse(&TIGER, "input", text) {
        drop(auditor().table(&table));
    }
});
