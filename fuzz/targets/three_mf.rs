//! 3MF. An input that is no archive is put in one, since checksums would stop nearly every change at the
//! door: its parts are split at zero bytes.

#![no_main]

use std::io::{Cursor, Write};

use rastrum::formats::FileFormat;

const PARTS: [&str; 4] =
    ["3D/3dmodel.model", "Metadata/model_settings.config", "Metadata/project_settings.config", "3D/part.model"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"PK") {
        return rastrum_fuzz::load(bytes, FileFormat::ThreeMf, None);
    }
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, part) in PARTS.into_iter().zip(bytes.split(|&byte| byte == 0)) {
        archive.start_file(name, options).unwrap();
        archive.write_all(part).unwrap();
    }
    rastrum_fuzz::load(archive.finish().unwrap().get_ref(), FileFormat::ThreeMf, None);
});
