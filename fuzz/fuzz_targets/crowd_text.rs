#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| crowdlens_fuzz::crowd_text(bytes));
