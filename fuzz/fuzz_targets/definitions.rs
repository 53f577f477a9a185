#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| crowdlens_fuzz::definitions(bytes));
