//! OBJ with MTL: the input from its first `newmtl` on is the library `m.mtl`.

#![no_main]

use rastrum::formats::FileFormat;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let split = bytes.windows(6).position(|word| word == b"newmtl").unwrap_or(bytes.len());
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("m.mtl"), &bytes[split..]).unwrap();
    // A bitmap of one pixel, for the maps to name.
    std::fs::write(folder.path().join("t.tga"), b"\0\0\x02\0\0\0\0\0\0\0\0\0\x01\0\x01\0\x18\0\xff\x80\x80")
        .unwrap();
    rastrum_fuzz::load(&bytes[..split], FileFormat::Obj, Some(folder.path()));
});
