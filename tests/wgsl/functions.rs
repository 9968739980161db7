//! The built-in functions and operators, against values that are worked out from WGSL's specification.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use rastrum::prelude::*;
use rastrum::wgsl::Module;

/// Evaluates expressions of a four-component type. `F`, `I` and `U` give their numbers, but keep naga from folding them.
fn evaluate(ty: &str, expressions: &[&str], check: impl Fn(usize, [u32; 4])) {
    let stores = (0..)
        .zip(expressions)
        .map(|(index, text)| format!("results[{index}] = bitcast<vec4u>({ty}({text}));\n"));
    let text = format!(
        "@group(0) @binding(0) var<storage, read_write> results: array<vec4u>;
        var<private> zero: u32;
        fn F(number: f32) -> f32 {{ return number + f32(zero); }}
        fn I(number: i32) -> i32 {{ return number + i32(zero); }}
        fn U(number: u32) -> u32 {{ return number + zero; }}
        fn V(x: f32, y: f32, z: f32) -> vec3f {{ return vec3(F(x), F(y), F(z)); }}
        fn M() -> mat3x3f {{ return mat3x3(V(1, 2, 3), V(0, 1, 4), V(5, 6, 0)); }}
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {{ zero = id.x; {} }}",
        String::from_iter(stores),
    );
    let module = Module::parse(&text, "functions.wgsl").unwrap_or_else(|error| panic!("{error}"));
    for device in crate::devices() {
        let (mut results, mut pass) = (vec![[0u32; 4]; expressions.len()], device.compute_pass());
        pass.dispatch(
            module.compute("main").unwrap().storage("results", RwBuffer::new(&mut results)).unwrap(),
            [1; 3],
        )
        .unwrap();
        pass.run().unwrap();
        results.into_iter().enumerate().for_each(|(index, words)| check(index, words));
    }
}

#[test]
fn floats() {
    let cases: &[(&str, [f32; 4])] = &[
        ("F(7.5) % 2, F(-7.5) % 2, fract(F(-1.25)), sign(F(-3))", [1.5, -1.5, 0.75, -1.0]),
        ("round(F(2.5)), round(F(-3.5)), trunc(F(-1.7)), ceil(F(1.2))", [2.0, -4.0, -1.0, 2.0]),
        (
            "step(F(1), 1), step(F(1), 0.5), smoothstep(F(1), 3, 1.5), mix(F(2), 6, 0.25)",
            [1.0, 0.0, 0.156_25, 3.0],
        ),
        ("clamp(F(5), 1, 3), saturate(F(-2)), fma(F(2), 3, 4), inverseSqrt(F(16))", [3.0, 0.0, 10.0, 0.25]),
        ("pow(F(2), 0.5), exp(F(1)), log(F(10)), exp2(F(-3))", [2f32.sqrt(), 1f32.exp(), 10f32.ln(), 0.125]),
        ("sin(F(1)), cos(F(1)), tan(F(1)), log2(F(5))", [1f32.sin(), 1f32.cos(), 1f32.tan(), 5f32.log2()]),
        (
            "asin(F(1)), acos(F(-1)), atan(F(1)), atan2(F(-1), -1)",
            [FRAC_PI_2, PI, FRAC_PI_4, -3.0 * FRAC_PI_4],
        ),
        (
            "sinh(F(-1)), cosh(F(2)), tanh(F(0.3)), radians(F(90))",
            [-1f32.sinh(), 2f32.cosh(), 0.3f32.tanh(), FRAC_PI_2],
        ),
        (
            "asinh(F(-2)), acosh(F(2)), atanh(F(0.5)), degrees(F(1))",
            [-2f32.asinh(), 2f32.acosh(), 0.5f32.atanh(), 180.0 / PI],
        ),
        (
            "modf(F(-1.5)).fract, modf(F(-1.5)).whole, frexp(F(-24)).fract, f32(frexp(F(-24)).exp)",
            [-0.5, -1.0, -0.75, 5.0],
        ),
        ("frexp(V(3, 0, 0.2)).fract, f32(frexp(V(3, 0, 0.2)).exp.z)", [0.75, 0.0, 0.8, -2.0]),
        (
            "ldexp(F(3), -2), quantizeToF16(F(2049)), f32(U(4294967295)), f32(I(-3))",
            [0.75, 2048.0, 4_294_967_296.0, -3.0],
        ),
        (
            "dot(V(1, 2, 3), V(4, 5, 6)), length(V(2, 3, 6)), distance(F(1), 4), f32(F(2) > 1)",
            [32.0, 7.0, 3.0, 1.0],
        ),
        ("cross(V(1, 2, 3), V(4, 5, 6)), determinant(M())", [-3.0, 6.0, -3.0, 1.0]),
        ("normalize(V(0, 3, 4)), determinant(mat2x2(F(1), 2, 3, 4))", [0.0, 0.6, 0.8, -2.0]),
        ("reflect(V(1, -1, 0), V(0, 1, 0)), refract(V(0.8, -0.6, 0), V(0, 1, 0), 2).y", [1.0, 1.0, 0.0, 0.0]),
        (
            "refract(V(0.8, -0.6, 0), V(0, 1, 0), 0.75), faceForward(V(2, 0, 0), V(1, 0, 0), V(1, 0, 0)).x",
            [0.6, -0.8, 0.0, -2.0],
        ),
        ("M() * V(1, 10, 100), (V(1, 10, 100) * M()).y", [501.0, 612.0, 43.0, 410.0]),
        ("(M() * M())[2], transpose(M())[0].z", [5.0, 16.0, 39.0, 5.0]),
        (
            "transpose(mat2x3(V(1, 2, 3), V(4, 5, 6)))[2], (mat2x3(V(1, 2, 3), V(4, 5, 6)) * vec2(1, F(10))).yz",
            [3.0, 6.0, 52.0, 63.0],
        ),
        (
            "(M() + M() * 2)[U(1)], determinant(mat4x4(vec4(M()[0], 1), vec4(M()[1], 2), vec4(M()[2], 0), vec4(0, 0, 2, 3)))",
            [0.0, 3.0, 12.0, -3.0],
        ),
        (
            "select(V(1, 2, 3), V(4, 5, 6), V(0, 1, 0) > vec3(0.5)), mix(V(0, 0, 8), V(4, 4, 4), F(0.5)).z",
            [1.0, 5.0, 3.0, 6.0],
        ),
        ("unpack4x8unorm(U(0xff803300))", [0.0, 0.2, 128.0 / 255.0, 1.0]),
        ("unpack4x8snorm(U(0x7f8081ff))", [-1.0 / 127.0, -1.0, -1.0, 1.0]),
        ("unpack2x16float(U(0xc1003555)), unpack2x16snorm(U(0x7fff8000))", [0.333_251_95, -2.5, -1.0, 1.0]),
    ];
    evaluate("vec4f", &Vec::from_iter(cases.iter().map(|case| case.0)), |index, words| {
        let ((text, expected), found) = (cases[index], Vec4::from(words.map(f32::from_bits)));
        assert!(
            (found - Vec4::from(expected)).abs().cmple(Vec4::from(expected).abs() * 3e-4 + 1e-5).all(),
            "{text} is {found}"
        );
    });
}

#[test]
fn integers() {
    let cases: &[(&str, [i32; 4])] = &[
        ("I(-7) / 2, I(-7) % 2, I(7) / I(0), I(7) % I(0)", [-3, -1, 7, 0]),
        (
            "I(-2147483648) / I(-1), I(-2147483648) % I(-1), abs(I(-2147483648)), sign(I(-9))",
            [i32::MIN, 0, i32::MIN, -1],
        ),
        ("I(-16) >> U(34), i32(U(0x80000000) >> U(31)), I(3) << U(33), ~I(5)", [-4, 1, 6, -6]),
        (
            "i32(F(-2.9)), i32(u32(F(3e9))), i32(u32(F(-5))), i32(F(-3e9))",
            [-2, 3_000_000_000u32 as i32, 0, i32::MIN],
        ),
        (
            "countLeadingZeros(I(0)), countLeadingZeros(I(0xffff)), countTrailingZeros(I(0)), countTrailingZeros(I(-8))",
            [32, 16, 32, 3],
        ),
        (
            "firstLeadingBit(I(-1)), firstLeadingBit(I(-5)), firstLeadingBit(I(0x1ffffff)), firstTrailingBit(I(0))",
            [-1, 2, 24, -1],
        ),
        (
            "countOneBits(I(-2)), reverseBits(I(6)), dot(vec2(I(2), 3), vec2(-4, 5)), clamp(I(-9), -2, 4)",
            [31, 0x6000_0000, 7, -2],
        ),
        (
            "extractBits(I(0xf0), 4, 4), i32(extractBits(U(0xf0), 4, 4)), extractBits(I(-1), U(8), U(0)), extractBits(I(-99), U(28), U(9))",
            [-1, 15, 0, -1],
        ),
        (
            "insertBits(I(-1), 2, 4, 4), insertBits(I(1), 7, U(0), U(32)), insertBits(I(1), 7, U(32), U(4)), insertBits(I(0), -1, U(30), U(8))",
            [!0xd0, 7, 1, -1 << 30],
        ),
        (
            "vec4(pack4x8unorm(vec4(V(0, 0.2, 2), 0.5)), pack4x8snorm(vec4(V(-2, 1, 0), -0.25)), pack2x16unorm(V(1, 0.2, 0).xy), pack2x16snorm(V(-1, 0, 0).xy))",
            [0x80ff_3300u32 as i32, 0xe000_7f81u32 as i32, 0x3333_ffff, 0x8001],
        ),
        (
            "vec4(pack2x16float(V(1, -2.5, 0).xy), pack2x16float(V(65504, 0.00006103515625, 0).xy), pack4xI8(vec4(I(-1), 2, 259, 4)), pack4xI8Clamp(vec4(I(-300), 2, 259, 4)))",
            [0xc100_3c00u32 as i32, 0x0400_7bff, 0x0403_02ff, 0x047f_0280],
        ),
        ("unpack4xI8(U(0x80ff0102))", [2, 1, -1, -128]),
        (
            "dot4I8Packed(U(0xff02), U(0x0305)), i32(dot4U8Packed(U(0xff02), U(0x0305))), i32(all(V(1, 2, 3) > vec3(1))), i32(any(V(1, 2, 3) > vec3(2)))",
            [7, 775, 0, 1],
        ),
    ];
    evaluate("vec4i", &Vec::from_iter(cases.iter().map(|case| case.0)), |index, words| {
        assert_eq!(words.map(|word| word as i32), cases[index].1, "{}", cases[index].0);
    });
}
