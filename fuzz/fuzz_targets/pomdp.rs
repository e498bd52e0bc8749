//! The `.pomdp` reader.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| evpo_fuzz::read_and_export(bytes));
