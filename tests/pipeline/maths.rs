//! Shader functions against `f64`, to the errors that their documentation states.

use crate::support::Noise;
use crate::support::calculator::Function::{self, *};
use crate::support::calculator::calculate;

const COUNT: usize = 7000;

fn uniform(low: f32, high: f32) -> Vec<[f32; 3]> {
    let mut noise = Noise(6);
    (0..COUNT).map(|_| noise.vec3(low, high).to_array()).collect()
}

/// Positive numbers of every size from `2^low` to `2^high`.
fn spread(low: f32, high: f32) -> Vec<[f32; 3]> {
    uniform(low, high).into_iter().map(|powers| powers.map(|power| f64::from(power).exp2() as f32)).collect()
}

/// Every triple of the values.
fn triples(values: &[f32]) -> Vec<[f32; 3]> {
    values
        .iter()
        .flat_map(|&a| values.iter().flat_map(move |&b| values.iter().map(move |&c| [a, b, c])))
        .collect()
}

/// The error may be `2^power` of the result's size, or of `floor` if that is greater.
#[track_caller]
fn within(
    function: Function,
    arguments: &[[f32; 3]],
    (power, floor): (i32, f64),
    exact: impl Fn([f64; 3]) -> f64,
) {
    for (row, (found, _)) in arguments.iter().zip(calculate(function, arguments)) {
        let (found, expected) = (f64::from(found), exact(row.map(f64::from)));
        let size = if floor == ABSOLUTE { 1.0 } else { expected.abs().max(floor) };
        let is_close = expected.is_finite() && (found - expected).abs() <= size * 2f64.powi(power);
        assert!(
            is_close || found == expected || found.is_nan() && expected.is_nan(),
            "{function:?} of {row:?} is {found}, not {expected}"
        );
    }
}

/// As a floor: the error does not grow with the result.
const ABSOLUTE: f64 = -1.0;
const EXACT: (i32, f64) = (-1000, 0.0);

#[test]
fn exact_functions_match_ieee_754() {
    let mut arguments = triples(&[
        0.0,
        -0.0,
        0.5,
        -0.5,
        1.0,
        1.5,
        -2.5,
        0.499_999_97,
        8_388_607.5,
        -3e9,
        1e30,
        f32::INFINITY,
        f32::NAN,
    ]);
    arguments.extend(uniform(-5.0, 5.0));
    let single = |value: f64| f64::from(value as f32);
    within(Abs, &arguments, EXACT, |[a, ..]| a.abs());
    within(Min, &arguments, EXACT, |[a, b, _]| a.min(b));
    within(Max, &arguments, EXACT, |[a, b, _]| a.max(b));
    within(Clamp, &arguments, EXACT, |[a, ..]| if a.is_nan() { -1.0 } else { a.clamp(-1.0, 2.0) });
    within(Saturate, &arguments, EXACT, |[a, ..]| if a.is_nan() { 0.0 } else { a.clamp(0.0, 1.0) });
    within(Sign, &arguments, EXACT, |[a, ..]| f64::from(a > 0.0) - f64::from(a < 0.0));
    within(Floor, &arguments, EXACT, |[a, ..]| a.floor());
    within(Ceil, &arguments, EXACT, |[a, ..]| a.ceil());
    within(Trunc, &arguments, EXACT, |[a, ..]| a.trunc());
    within(Round, &arguments, EXACT, |[a, ..]| a.round_ties_even());
    within(Frac, &arguments, EXACT, |[a, ..]| single(a - a.floor()));
    within(Sqrt, &arguments, EXACT, |[a, ..]| single(a.sqrt()));
    within(Rsqrt, &arguments, EXACT, |[a, ..]| single(1.0 / single(a.sqrt())));
    within(Step, &arguments, EXACT, |[a, b, _]| f64::from(a >= b));
}

#[test]
fn blends_are_within_rounding() {
    within(Lerp, &uniform(-1.0, 1.0), (-21, 1.0), |[a, b, c]| a + (b - a) * c);
    within(Smoothstep, &uniform(-2.0, 3.0), (-21, 1.0), |[a, ..]| {
        let along = ((a + 1.0) / 3.0).clamp(0.0, 1.0);
        along * along * (3.0 - 2.0 * along)
    });
}

#[test]
fn powers_and_logarithms_keep_their_stated_errors() {
    for arguments in
        [uniform(-1.0, 1.0), uniform(-126.0, 127.0), triples(&[0.0, -126.0, 127.0, f32::INFINITY, f32::NAN])]
    {
        within(Exp2, &arguments, (-22, 0.0), |[a, ..]| a.exp2());
    }

    within(Exp2, &uniform(128.0, 300.0), EXACT, |_| f64::INFINITY);
    for arguments in
        [uniform(0.5, 2.0), spread(-126.0, 127.9), triples(&[0.0, -0.0, 1.0, -1.0, f32::INFINITY, f32::NAN])]
    {
        within(Log2, &arguments, (-22, 1.0), |[a, ..]| a.log2());
    }
    within(Log2, &spread(-149.0, -126.1), EXACT, |_| f64::NEG_INFINITY);
}

#[test]
fn exp2_keeps_its_stated_error_up_to_overflow() {
    let arguments: Vec<_> = (0..64).map(|step| [127.0 + step as f32 / 64.0; 3]).collect();
    within(Exp2, &arguments, (-22, 0.0), |[a, ..]| a.exp2());
}

#[test]
fn exp2_gives_zero_below_the_normal_range() {
    within(Exp2, &[[-126.02; 3], [-126.6; 3], [-150.0; 3], [f32::NEG_INFINITY; 3]], EXACT, |_| 0.0);
    within(Exp2, &uniform(-300.0, -126.01), EXACT, |_| 0.0);
}

#[test]
fn sines_and_angles_keep_their_stated_errors() {
    for arguments in [uniform(-7.0, 7.0), uniform(-10_000.0, 10_000.0)] {
        within(Sin, &arguments, (-21, ABSOLUTE), |[a, ..]| a.sin());
        within(Cos, &arguments, (-21, ABSOLUTE), |[a, ..]| a.cos());
    }
    for arguments in [uniform(-2.0, 2.0), spread(-40.0, 40.0), triples(&[0.0, 1.0, -1.0, 1e30, -1e-30])] {
        within(Atan2, &arguments, (-21, ABSOLUTE), |[a, b, _]| a.atan2(b));
    }
}

/// These state no error, so they get what the functions that they follow from would allow.
#[test]
fn derived_functions_are_close() {
    within(Exp, &uniform(-10.0, 10.0), (-19, 0.0), |[a, ..]| a.exp());
    within(Log, &spread(-60.0, 60.0), (-21, 1.0), |[a, ..]| a.ln());
    within(Pow, &uniform(-4.0, 4.0), (-17, 0.0), |[a, b, _]| if a < 0.0 { f64::NAN } else { a.powf(b) });
    within(Pow, &[[0.0, 2.0, 0.0], [1.0, 40.0, 0.0], [5.0, 0.0, 0.0]], EXACT, |[a, b, _]| a.powf(b));
    within(Tan, &uniform(-1.4, 1.4), (-18, 1.0), |[a, ..]| a.tan());
    within(Atan, &uniform(-30.0, 30.0), (-21, ABSOLUTE), |[a, ..]| a.atan());
    for arguments in [uniform(-1.0, 1.0), triples(&[-1.0, 0.0, 1.0, 0.999_999])] {
        within(Asin, &arguments, (-20, ABSOLUTE), |[a, ..]| a.asin());
        within(Acos, &arguments, (-20, ABSOLUTE), |[a, ..]| a.acos());
    }
}

#[test]
fn hyperbolic_functions_are_close() {
    for arguments in [uniform(-1.0, 1.0), uniform(-20.0, 20.0), spread(-30.0, 0.0)] {
        within(Sinh, &arguments, (-18, 0.0), |[a, ..]| a.sinh());
        within(Cosh, &arguments, (-18, 0.0), |[a, ..]| a.cosh());
        within(Tanh, &arguments, (-19, 0.0), |[a, ..]| a.tanh());
        within(Asinh, &arguments, (-20, 1.0), |[a, ..]| a.asinh());
    }
    within(Tanh, &triples(&[200.0, -1e30, f32::INFINITY, f32::NAN]), EXACT, |[a, ..]| a.tanh());
    within(Asinh, &spread(0.0, 127.0), (-20, 1.0), |[a, ..]| a.asinh());
    within(Acosh, &spread(0.1, 127.0), (-20, 1.0), |[a, ..]| a.acosh());
    within(Atanh, &uniform(-0.99, 0.99), (-20, 1.0), |[a, ..]| a.atanh());
}

#[test]
fn integers_wrap_and_never_trap() {
    let edges = [0, 1, -1, 2, -7, 31, 32, 33, 16_777_217, 0x4f00_0000, 0x7f80_0000, i32::MAX, i32::MIN];
    let mut noise = Noise(7);
    let mut arguments = triples(&edges.map(|edge| f32::from_bits(edge as u32)));
    arguments.extend(
        (0..COUNT)
            .map(|_| [(); 3].map(|()| f32::from_bits((noise.bits() as i32 >> (noise.bits() % 32)) as u32))),
    );
    let equals = |function, exact: fn([i32; 3]) -> i32| {
        for (row, (_, found)) in arguments.iter().zip(calculate(function, &arguments)) {
            let row = row.map(|word| word.to_bits() as i32);
            assert_eq!(found, exact(row), "{function:?} of {row:?}");
        }
    };
    equals(Add, |[a, b, _]| a.wrapping_add(b));
    equals(Subtract, |[a, b, _]| a.wrapping_sub(b));
    equals(Multiply, |[a, b, _]| a.wrapping_mul(b));
    equals(Divide, |[a, b, _]| if b == 0 { -1 } else { a.wrapping_div(b) });
    equals(Remainder, |[a, b, _]| if b == 0 { a } else { a.wrapping_rem(b) });
    equals(UnsignedDivide, |[a, b, _]| {
        (a as u32).checked_div(b as u32).map_or(-1, |quotient| quotient as i32)
    });
    equals(UnsignedRemainder, |[a, b, _]| (a as u32).checked_rem(b as u32).map_or(a, |rest| rest as i32));
    equals(UnsignedClamp, |[a, b, c]| {
        (a as u32).max(b as u32).min(c as u32) as i32 ^ i32::from((a as u32) < b as u32)
    });
    equals(ToUnsigned, |[a, ..]| f32::from_bits(a as u32) as u32 as i32);
    equals(UnsignedToFloat, |[a, ..]| (a as u32 as f32).to_bits() as i32);
    equals(ShiftLeft, |[a, b, _]| a.wrapping_shl(b as u32));
    equals(ShiftRight, |[a, b, _]| a.wrapping_shr(b as u32));
    equals(ShiftRightUnsigned, |[a, b, _]| (a as u32).wrapping_shr(b as u32) as i32);
    equals(Bitwise, |[a, b, c]| a & b | !a ^ c);
    equals(IntClamp, |[a, b, c]| a.max(b).min(c));
    equals(IntAbs, |[a, ..]| a.wrapping_abs());
    equals(Comparisons, |[a, b, c]| {
        i32::from(a < b) + i32::from(a <= b) * 2 + i32::from(a != c) * 4 + i32::from(a >= c) * 8
    });
    equals(ToInt, |[a, ..]| f32::from_bits(a as u32) as i32);
    equals(ToFloat, |[a, ..]| (a as f32).to_bits() as i32);
}
