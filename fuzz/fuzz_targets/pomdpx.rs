//! The POMDPX reader.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"<") {
        evpo_fuzz::read_and_export(bytes);
    }
});
