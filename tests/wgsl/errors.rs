//! Wrong text, wrong bindings, and text that is out to do harm.

use std::time::Duration;

use rastrum::prelude::*;
use rastrum::wgsl::Module;
use rastrum::{Error, Result, ShaderError};

#[track_caller]
fn says<T>(result: Result<T>, parts: &[&str]) {
    let message = result.err().expect("it was refused").to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

/// Runs `main` on the words of a buffer called `data`.
fn run(text: &str, data: &mut [u32], token: &CancelToken) -> Result<()> {
    let text = format!("@group(0) @binding(0) var<storage, read_write> data: array<u32>;\n{text}");
    let (device, module) = (Device::new(), Module::parse(&text, "harm.wgsl")?);
    let mut pass = device.compute_pass();
    pass.cancel_with(token);
    pass.dispatch(module.compute("main")?.storage("data", RwBuffer::new(data))?, [1; 3])?;
    pass.run()
}

fn main_of(body: &str) -> String {
    format!("@compute @workgroup_size(16) fn main(@builtin(local_invocation_index) id: u32) {{ {body} }}")
}

#[test]
fn errors_show_the_file_the_line_and_its_source() {
    says(
        Module::parse("fn f() {\n    let a = missing + 1;\n}", "a.wgsl"),
        &["a.wgsl:2:13", "let a = missing + 1;", "^^^^^^^"],
    );
    says(
        Module::parse("\n@vertex fn f() -> @location(0) f32 { return 1; }", "b.wgsl"),
        &["b.wgsl", "@builtin(position)"],
    );
    says(
        Module::parse("override size: u32; @compute @workgroup_size(size) fn f() {}", "c.wgsl"),
        &["c.wgsl", "size"],
    );
    says(Module::load("no such file.wgsl"), &["no such file.wgsl"]);
    let message = Module::parse("fn \u{1b}[2J\u{202e}", "d.wgsl").unwrap_err().to_string();
    assert!(!message.contains(['\u{1b}', '\u{202e}']), "{message:?}");
}

#[test]
fn files_open_as_editors_save_them() {
    let text = "// caf\u{e9}\r\n@compute @workgroup_size(1)\r\nfn main() {}\r\n";
    let wide = Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    let legacy = Vec::from_iter(text.chars().map(|letter| letter as u8));
    for bytes in [format!("\u{feff}{text}").into_bytes(), wide, legacy] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        assert!(Module::load(&file).unwrap().compute("main").is_ok());
    }
}

#[test]
fn a_mismatch_names_both_sides() {
    let module = Module::parse(
        "struct Light { at: vec3f, color: vec3f }
        @group(0) @binding(0) var<uniform> light: Light;
        @group(0) @binding(1) var<storage> lights: array<Light>;
        @group(0) @binding(2) var<storage, read_write> count: u32;
        @group(0) @binding(3) var map: texture_cube<f32>;
        @vertex fn place(@location(0) corner: vec3f) -> @builtin(position) vec4f { return vec4(corner + light.at, 1); }
        @fragment fn paint(@location(4) uv: vec2f) {}
        @fragment fn masks() -> @builtin(sample_mask) u32 { return 1; }",
        "sides.wgsl",
    )
    .unwrap();
    let (shader, flat) =
        (|| module.shader("place", None).unwrap(), Texture::new(Format::R8Uint, [1, 1]).unwrap());
    says(module.shader("main", None), &["vertex entry point", "\"main\"", "[\"place\"]"]);
    says(module.shader("place", "paint"), &["2 floats", "\"uv\"", "nothing", "location 4"]);
    says(module.shader("place", "masks"), &["SampleMask"]);
    says(shader().uniform("lamp", &0u32), &["\"lamp\"", "\"light\""]);
    says(shader().uniform("light", &[Vec3::ZERO; 2]), &["32 bytes", "24 bytes"]);
    says(shader().buffer("lights", &[[Vec3::ZERO; 2]; 4]), &["items of 32 bytes", "4 items of 24 bytes"]);
    says(shader().buffer("count", &[0u32]), &["`RwBuffer`", "a slice"]);
    says(shader().texture("map", &flat), &["Cube texture of Floats", "Flat texture of R8Uint"]);
    says(shader().attribute("corner", &[1u32]), &["3 floats", "1 integer"]);

    let (device, mut depth) = (Device::new(), Texture::new(Format::Depth32Float, [4, 4]).unwrap());
    let mut pass = device.pass(Attachments::new().depth(&mut depth, Load::Keep)).unwrap();
    let lit = shader().uniform("light", &[0f32; 7]).unwrap();
    says(pass.draw(shader(), Draw::vertices(0..3)), &["\"light\"", "nothing"]);
    says(pass.draw(lit.clone(), Draw::vertices(0..3)), &["\"corner\"", "nothing"]);
    says(
        pass.draw(lit.attribute("corner", &[Vec3::ZERO; 2]).unwrap(), Draw::vertices(0..3)),
        &["vertex 3", "only 2"],
    );
}

#[test]
fn history_names_what_made_a_nan() {
    let module = Module::parse(
        "@vertex fn place(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
            return vec4(f32(index / 2) * 4 - 1, f32(index % 2) * 4 - 1, 0, 1);
        }
        @fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {
            let harmless = max(sqrt(-at.x), 1);
            var direction = normalize(at.xy - 1.5);
            for (var round = 0; round < 3; round++) { direction = sin(direction) * harmless; }
            return direction.xyxy;
        }",
        "nan.wgsl",
    )
    .unwrap();
    let (device, mut target) = (Device::new(), Texture::new(Format::Rgba8, [4, 4]).unwrap());
    let mut pass = device.pass(Attachments::new().color(&mut target, Load::Keep)).unwrap();
    pass.draw(module.shader("place", "paint").unwrap(), Draw::vertices(0..3)).unwrap();
    assert_eq!(pass.history([2, 1]).unwrap().touches[0].shaded.nan_source, None);
    let history = pass.history([1, 1]).unwrap().to_string();
    assert!(history.contains("NaN from `normalize` at nan.wgsl:6:29"), "{history}");
}

#[test]
fn no_index_reaches_outside_its_memory() {
    let body = "var own: array<u32, 100>; var small = vec3(1u, 2, 3);
        for (var shift = 0u; shift < 32; shift++) {
            let far = (id + 17) << shift;
            own[far + 100] = 9; common_[far + 8] = 9; small[far + 3] = 9; data[max(far, 16)] = 9;
            data[id] += data[max(far, 16)];
        }
        data[id] += small.y + own[0] + common_[0];";
    let mut data = [0; 18];
    run(
        &format!("var<workgroup> common_: array<u32, 8>; {}", main_of(body)),
        &mut data[1..17],
        &CancelToken::new(),
    )
    .unwrap();
    assert_eq!((data[0], &data[1..17], data[17]), (0, &[2; 16][..], 0));
}

#[test]
fn a_deadline_ends_any_loop() {
    for body in [
        "loop { data[id]++; }",
        "var a = id; while a != 99 { loop { a = a * 2 % 7; if a > 9 { break; } } } data[id] = a;",
    ] {
        assert_eq!(
            run(&main_of(body), &mut [0; 16], &CancelToken::after(Duration::from_millis(50))),
            Err(Error::TimedOut)
        );
    }
}

#[test]
fn text_past_a_limit_is_refused_and_text_within_it_runs() {
    let chain = |count: usize, link: &dyn Fn(usize) -> String| String::from_iter((1..=count).map(link));
    let calls = |count, each: usize| {
        let functions =
            chain(count, &|at| format!("fn f{at}() {{ {} }}", format!("f{}();", at - 1).repeat(each)));
        format!(
            "fn f0() {{ data[0] += 1; }} {functions} {}",
            main_of(&format!("if id == 0 {{ f{count}(); }}"))
        )
    };
    let sum = |count| main_of(&format!("data[id] = id{};", " + id".repeat(count)));
    let elses = |count| {
        main_of(&format!(
            "if id == 99 {{}} {} else {{ data[id] = 5; }}",
            chain(count, &|at| format!("else if id == {at} {{}} "))
        ))
    };
    let structs = |count| {
        format!(
            "struct S0 {{ a: u32 }} {} {}",
            chain(count, &|at| format!("struct S{at} {{ a: S{} }}", at - 1)),
            main_of(&format!("var s: S{count}; let t = s; data[id] = 1;"))
        )
    };
    let constants = format!(
        "const c0 = 7u; {} {}",
        chain(20_000, &|at| format!("const c{at} = c{};", at - 1)),
        main_of("data[id] = c20000;")
    );
    for (text, first) in [
        (calls(200, 1), 1),
        (calls(10, 2), 1024),
        (sum(1900), 0),
        (elses(200), 5),
        (structs(60), 1),
        (constants, 7),
    ] {
        let mut data = [0; 16];
        run(&text, &mut data, &CancelToken::new()).unwrap();
        assert_eq!(data[0], first);
    }
    let too_large = [
        " ".repeat(2 << 20),
        calls(3000, 1),
        calls(60, 2),
        sum(100_000),
        sum(100_000).replace(" + id", "+id/*;*/"),
        elses(20_000),
        structs(5000),
        main_of(&"{".repeat(50_000)),
        main_of("var large: array<u32, 100000000>; large[id] = 1; data[id] = large[0];"),
        format!("var<workgroup> large: array<u32, 1000000>; {}", main_of("data[id] = large[id];")),
        main_of("data[id] = 1;").replace("(16)", "(1024, 2)"),
    ];
    for (index, text) in too_large.iter().enumerate() {
        let result = run(text, &mut [0; 16], &CancelToken::new());
        assert!(matches!(result, Err(Error::Shader(ShaderError::TooLarge { .. }))), "{index}: {result:?}");
    }
}
