//! Generated code against the interpreter, bit for bit, on seeded random arithmetic.

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod qemu;

use naga::{BinaryOperator, MathFunction, ScalarKind};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::code::{Action, Builder, Query, Word};
use super::generate::Executable;
use super::interpreter::Interpreted;
use super::optimize::optimize;
use super::plan::{Plan, first_row, plan};
use super::scalar;
use crate::simd::{Cpu, Row, SimdLevel};

const VECTORS: usize = 5;
const STRIDE: usize = VECTORS + 1;
const INPUTS: usize = 8;

/// A program's kernels, and the memory that they start with.
struct Case {
    plan: Plan,
    rows: Vec<Row>,
    table: Vec<u32>,
    vectors: u64,
}

/// Each output's rows, and the vectors that pass each kernel's test.
type Outcome = (Vec<Row>, Vec<u64>);

fn awkward_word(random: &mut TestRng) -> u32 {
    let special = [0.0, -0.0, 1.0, -1.0, 0.5, 2.5, f32::INFINITY, f32::NAN, f32::MAX, 1e-40, 2_147_483_648.0];
    match random.next_u32() % 4 {
        0 => special[random.next_u32() as usize % special.len()].to_bits(),
        1 => random.next_u32() >> (random.next_u32() % 32),
        2 => random.next_u32(),
        _ => ((random.next_u32() % 4000) as f32 / 200.0 - 10.0).to_bits(),
    }
}

/// A result, and which of the pools of floats, integers and masks it belongs in.
fn operation<'b>(random: &mut TestRng, pools: &[Vec<Word<'b>>; 3]) -> (Word<'b>, usize) {
    use {BinaryOperator::*, MathFunction::*};
    let mut below = |count: usize| random.next_u32() as usize % count;
    // Mostly recent values, so that chains are long, but old ones too, so that registers run out.
    let mut pick = |pool: usize| {
        let reach = if below(3) == 0 { pools[pool].len() } else { pools[pool].len().min(6) };
        pools[pool][pools[pool].len() - 1 - below(reach)]
    };
    let (floats, integers, masks) = ([0; 4].map(&mut pick), [1; 4].map(&mut pick), [2; 2].map(&mut pick));
    let (kind, choice) = ([ScalarKind::Sint, ScalarKind::Uint][below(2)], below(1 << 16));
    let float = ScalarKind::Float;
    let arithmetic = [Add, Subtract, Multiply, Divide, Modulo][choice % 5];
    let comparison = [Less, LessEqual, Equal, NotEqual, Greater, GreaterEqual][choice % 6];
    let functions =
        [Min, Max, Abs, Floor, Ceil, Trunc, Round, Sqrt, Sin, Exp2, Log2, Atan2, Tanh, Clamp, QuantizeToF16];
    let bitwise = [And, InclusiveOr, ExclusiveOr, ShiftLeft, ShiftRight];
    match below(14) {
        0..3 => (scalar::binary(arithmetic, float, floats[0], floats[1]), 0),
        3 | 4 => (scalar::math(functions[choice % functions.len()], float, floats), 0),
        5 => (scalar::binary(arithmetic, kind, integers[0], integers[1]), 1),
        6 => (scalar::binary(bitwise[choice % 5], kind, integers[0], integers[1]), 1),
        7 => (scalar::math([Min, Max, FirstLeadingBit, ExtractBits][choice % 4], kind, integers), 1),
        8 => (scalar::binary(comparison, float, floats[0], floats[1]) & !masks[0] | masks[1], 2),
        9 => (scalar::binary(comparison, kind, integers[0], integers[1]), 2),
        10 => (masks[0].select(floats[0], floats[1]), 0),
        11 => (scalar::cast(float, kind, choice % 2 == 0, floats[0]), 1),
        12 => (scalar::cast(kind, float, choice % 2 == 0, integers[0]), 0),
        _ => (floats[0].derivative(choice & 1 == 0, choice & 2 == 0), 0),
    }
}

fn case(seed: u32) -> Case {
    let random = &mut TestRng::from_seed(RngAlgorithm::XorShift, bytemuck::bytes_of(&[seed, 1, seed, 2]));
    let builder = Builder::default();
    let constant = |offset| builder.instruction(Action::Query(Query::Word { buffer: 0, offset }), &[]);
    let literals = Vec::from_iter((0..4).map(|_| builder.word(awkward_word(random))));
    let words =
        Vec::from_iter((0..4).map(constant).chain(literals).chain((0..INPUTS).map(|row| builder.input(row))));
    let mut pools = [words.clone(), words, vec![builder.input(0).int_less(builder.input(1))]];
    // A few are large enough for offsets that no longer fit in an instruction.
    for _ in 0..if seed.is_multiple_of(50) { 1500 } else { random.next_u32() % 150 } {
        let (result, pool) = operation(random, &pools);
        pools[pool].push(result);
    }
    let results = Vec::from_iter(
        pools[0].iter().map(|float| float.canonical()).chain(pools[1].clone()).chain(pools[2].clone()),
    );
    let kept =
        Vec::from_iter(results.iter().filter(|_| random.next_u32().is_multiple_of(3)).map(|word| word.value));
    let outputs = kept.chunks(4).map(|values| [0, 1, 2, 3].map(|row| values.get(row).copied())).collect();
    // A loop ends a kernel with a test. Only the kernels run here, once each.
    builder.begin_loop();
    builder.instruction(Action::Log(0), &[builder.word(true); 2]);
    builder.end_loop(pools[2][pools[2].len() - 1].value, builder.input(2).int_greater(1 << 30).value);

    let code = optimize(builder.finish(outputs));
    let mut plan = plan(&code, INPUTS / 4);
    let rows_of = |(register, values): (&usize, &[Option<_>; 4])| {
        (register * 4..).zip(*values).filter_map(|(row, value)| value.and(Some(row)))
    };
    plan.outputs = plan.outputs.iter().zip(&code.outputs).flat_map(rows_of).collect();
    let mut table = plan.literals.clone();
    table.resize_with(plan.uniform_count, || awkward_word(random));
    let rows = Vec::from_iter(
        (0..plan.register_count * STRIDE * 4).map(|_| Row([0; 16].map(|_| awkward_word(random)))),
    );
    Case { plan, rows, table, vectors: u64::from(random.next_u32()) % ((1 << VECTORS) - 1) + 1 }
}

impl Case {
    fn outputs(&self, rows: &[Row]) -> Vec<Row> {
        let vectors = || super::code::vectors_of(self.vectors);
        self.plan
            .outputs
            .iter()
            .flat_map(|&row| vectors().map(move |vector| rows[first_row(row, STRIDE) + vector * 4]))
            .collect()
    }

    fn interpret(&self, cpu: Cpu) -> Outcome {
        let (mut rows, mut table) = (self.rows.clone(), self.table.clone());
        let passed = Vec::from_iter(self.plan.kernels.iter().map(|kernel| {
            let kernel = Interpreted::new(kernel, self.plan.register_count, STRIDE);
            rows.resize(rows.len().max(kernel.register_count * STRIDE * 4 + 3), Row::ZERO);
            kernel.run(cpu, &mut rows, &mut table, &mut Vec::new(), self.vectors)
        }));
        (self.outputs(&rows), passed)
    }
}

#[test]
fn every_level_gives_the_same_bits_interpreted_or_generated() {
    for (seed, case) in (0..300).map(|seed| (seed, case(seed))) {
        let expected = case.interpret(Cpu::best());
        for level in SimdLevel::supported() {
            let cpu = Cpu::at(level).unwrap();
            assert!(case.interpret(cpu) == expected, "seed {seed}, interpreted on {level}");
            let code = Executable::new(cpu, &case.plan.kernels, STRIDE);
            assert_eq!(
                code.is_some(),
                matches!(level, SimdLevel::Avx2 | SimdLevel::Avx512 | SimdLevel::Neon)
            );
            let Some(code) = code else { continue };
            let (mut rows, mut table, mut spill) = (case.rows.clone(), case.table.clone(), Vec::new());
            let run = |kernel| code.run(kernel, &mut rows, &mut table, &mut spill, case.vectors);
            let passed = Vec::from_iter((0..case.plan.kernels.len()).map(run));
            assert!((case.outputs(&rows), passed) == expected, "seed {seed}, generated for {level}");
        }
    }
}
