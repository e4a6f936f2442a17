#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| hledit_engine::simulation::fuzz(input));
