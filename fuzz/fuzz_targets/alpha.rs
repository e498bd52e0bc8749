//! The `.alpha` reader.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| drop(evpo::parse_terminal_values(&evpo_fuzz::TIGER, text)));
