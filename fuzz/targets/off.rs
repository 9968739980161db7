//! OFF and its kin.

#![no_main]

use rastrum::formats::FileFormat;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| rastrum_fuzz::load(bytes, FileFormat::Off, None));
