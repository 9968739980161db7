//! AVX2 and AVX-512, with the System V calling convention on every system.

use iced_x86::Register::{
    self, EAX, K0, K7, R8, R8D, R9, R10, R10D, RAX, RCX, RDI, RDX, RSI, XMM0, YMM0, ZMM0,
};
use iced_x86::{Code, Encoder, IcedError, Instruction, MemoryOperand};

use super::registers::{Assembler, Location};
use crate::compiler::code::Op;

// The arguments.
const ROWS: Register = RDI;
const TABLE: Register = RSI;
const SPILL: Register = RDX;
const VECTORS: Register = RCX;
/// The present vector's first row.
const VECTOR: Register = R9;
/// The lanes of it that passed the test.
const PASSED: Register = R8D;

pub(crate) struct X86 {
    is_avx512: bool,
    encoder: Encoder,
    length: usize,
    loop_start: usize,
    /// For each of k1 to k6, the vector register that holds the same mask. The oldest is replaced next.
    masks: [Option<u8>; 6],
    oldest_mask: usize,
}

/// An operation's AVX2 and AVX-512 forms, and its immediate.
fn encoding(op: Op) -> ([Code; 2], Option<u8>) {
    use Code::*;
    let plain = |avx2, avx512| ([avx2, avx512], None);
    let compare = |predicate| {
        ([VEX_Vcmpps_ymm_ymm_ymmm256_imm8, EVEX_Vcmpps_kr_k1_zmm_zmmm512b32_imm8_sae], Some(predicate))
    };
    let round = |mode: u8| {
        ([VEX_Vroundps_ymm_ymmm256_imm8, EVEX_Vrndscaleps_zmm_k1z_zmmm512b32_imm8_sae], Some(mode | 8))
    };
    match op {
        Op::Move => plain(VEX_Vmovaps_ymm_ymmm256, EVEX_Vmovaps_zmm_k1z_zmmm512),
        Op::Add => plain(VEX_Vaddps_ymm_ymm_ymmm256, EVEX_Vaddps_zmm_k1z_zmm_zmmm512b32_er),
        Op::Subtract => plain(VEX_Vsubps_ymm_ymm_ymmm256, EVEX_Vsubps_zmm_k1z_zmm_zmmm512b32_er),
        Op::Multiply => plain(VEX_Vmulps_ymm_ymm_ymmm256, EVEX_Vmulps_zmm_k1z_zmm_zmmm512b32_er),
        Op::Divide => plain(VEX_Vdivps_ymm_ymm_ymmm256, EVEX_Vdivps_zmm_k1z_zmm_zmmm512b32_er),
        Op::Min => plain(VEX_Vminps_ymm_ymm_ymmm256, EVEX_Vminps_zmm_k1z_zmm_zmmm512b32_sae),
        Op::Max => plain(VEX_Vmaxps_ymm_ymm_ymmm256, EVEX_Vmaxps_zmm_k1z_zmm_zmmm512b32_sae),
        Op::Sqrt => plain(VEX_Vsqrtps_ymm_ymmm256, EVEX_Vsqrtps_zmm_k1z_zmmm512b32_er),
        Op::Round => round(0),
        Op::Floor => round(1),
        Op::Ceil => round(2),
        Op::Trunc => round(3),
        Op::Equal => compare(0),
        Op::Less => compare(1),
        Op::LessEqual => compare(2),
        Op::ToInt => plain(VEX_Vcvttps2dq_ymm_ymmm256, EVEX_Vcvttps2dq_zmm_k1z_zmmm512b32_sae),
        Op::ToFloat => plain(VEX_Vcvtdq2ps_ymm_ymmm256, EVEX_Vcvtdq2ps_zmm_k1z_zmmm512b32_er),
        Op::IntAdd => plain(VEX_Vpaddd_ymm_ymm_ymmm256, EVEX_Vpaddd_zmm_k1z_zmm_zmmm512b32),
        Op::IntSubtract => plain(VEX_Vpsubd_ymm_ymm_ymmm256, EVEX_Vpsubd_zmm_k1z_zmm_zmmm512b32),
        Op::IntMultiply => plain(VEX_Vpmulld_ymm_ymm_ymmm256, EVEX_Vpmulld_zmm_k1z_zmm_zmmm512b32),
        Op::IntMin => plain(VEX_Vpminsd_ymm_ymm_ymmm256, EVEX_Vpminsd_zmm_k1z_zmm_zmmm512b32),
        Op::IntMax => plain(VEX_Vpmaxsd_ymm_ymm_ymmm256, EVEX_Vpmaxsd_zmm_k1z_zmm_zmmm512b32),
        Op::UnsignedMin => plain(VEX_Vpminud_ymm_ymm_ymmm256, EVEX_Vpminud_zmm_k1z_zmm_zmmm512b32),
        Op::IntGreater => plain(VEX_Vpcmpgtd_ymm_ymm_ymmm256, EVEX_Vpcmpgtd_kr_k1_zmm_zmmm512b32),
        Op::IntEqual => plain(VEX_Vpcmpeqd_ymm_ymm_ymmm256, EVEX_Vpcmpeqd_kr_k1_zmm_zmmm512b32),
        Op::And => plain(VEX_Vandps_ymm_ymm_ymmm256, EVEX_Vandps_zmm_k1z_zmm_zmmm512b32),
        Op::AndNot => plain(VEX_Vandnps_ymm_ymm_ymmm256, EVEX_Vandnps_zmm_k1z_zmm_zmmm512b32),
        Op::Or => plain(VEX_Vorps_ymm_ymm_ymmm256, EVEX_Vorps_zmm_k1z_zmm_zmmm512b32),
        Op::Xor => plain(VEX_Vxorps_ymm_ymm_ymmm256, EVEX_Vxorps_zmm_k1z_zmm_zmmm512b32),
        Op::ShiftLeft => plain(VEX_Vpsllvd_ymm_ymm_ymmm256, EVEX_Vpsllvd_zmm_k1z_zmm_zmmm512b32),
        Op::ShiftRight => plain(VEX_Vpsravd_ymm_ymm_ymmm256, EVEX_Vpsravd_zmm_k1z_zmm_zmmm512b32),
        Op::ShiftRightUnsigned => plain(VEX_Vpsrlvd_ymm_ymm_ymmm256, EVEX_Vpsrlvd_zmm_k1z_zmm_zmmm512b32),
        Op::ShiftLeftBy(count) => {
            ([VEX_Vpslld_ymm_ymm_imm8, EVEX_Vpslld_zmm_k1z_zmmm512b32_imm8], Some(count))
        }
        Op::ShiftRightBy(count) => {
            ([VEX_Vpsrad_ymm_ymm_imm8, EVEX_Vpsrad_zmm_k1z_zmmm512b32_imm8], Some(count))
        }
        Op::ShiftRightUnsignedBy(count) => {
            ([VEX_Vpsrld_ymm_ymm_imm8, EVEX_Vpsrld_zmm_k1z_zmmm512b32_imm8], Some(count))
        }
        Op::Select => plain(VEX_Vblendvps_ymm_ymm_ymmm256_ymm, EVEX_Vblendmps_zmm_k1z_zmm_zmmm512b32),
        Op::Shuffle(order) => {
            ([VEX_Vpermilps_ymm_ymmm256_imm8, EVEX_Vpermilps_zmm_k1z_zmmm512b32_imm8], Some(order))
        }
    }
}

fn memory(location: Location) -> MemoryOperand {
    let (base, offset) = match location {
        Location::Row(offset) => (VECTOR, offset),
        Location::Uniform(offset) => (TABLE, offset),
        Location::Spill(offset) => (SPILL, offset),
    };
    MemoryOperand::with_base_displ(base, i32::try_from(offset).expect("programs are limited in size").into())
}

impl X86 {
    pub fn new(is_avx512: bool) -> Self {
        Self {
            is_avx512,
            encoder: Encoder::new(64),
            length: 0,
            loop_start: 0,
            masks: [None; _],
            oldest_mask: 0,
        }
    }

    fn emit(&mut self, instruction: Result<Instruction, IcedError>) {
        let length =
            instruction.and_then(|instruction| self.encoder.encode(&instruction, self.length as u64));
        self.length += length.expect("its operands suit it");
    }

    fn code(&self, forms: [Code; 2]) -> Code {
        forms[usize::from(self.is_avx512)]
    }

    fn vector(&self, number: u8) -> Register {
        (if self.is_avx512 { ZMM0 } else { YMM0 }) + u32::from(number)
    }

    /// The same, for one that is about to change.
    fn overwritten(&mut self, number: u8) -> Register {
        self.masks.iter_mut().filter(|mask| **mask == Some(number)).for_each(|mask| *mask = None);
        self.vector(number)
    }

    /// An AVX-512 mask register with the mask that a vector register holds.
    fn mask_of(&mut self, number: u8) -> Register {
        if let Some(index) = self.masks.iter().position(|mask| *mask == Some(number)) {
            return K0 + (index as u32 + 1);
        }
        self.emit(Instruction::with2(Code::EVEX_Vpmovd2m_kr_zmm, K7, self.vector(number)));
        K7
    }
}

impl Assembler for X86 {
    fn registers(&self) -> Vec<u8> {
        (0..if self.is_avx512 { 32 } else { 16 }).rev().collect()
    }

    fn register_bytes(&self) -> usize {
        if self.is_avx512 { 64 } else { 32 }
    }

    fn parts(&self) -> usize {
        64 / self.register_bytes()
    }

    fn reads_memory(&self, op: Op, location: Location) -> bool {
        let is_shift = matches!(op, Op::ShiftLeftBy(_) | Op::ShiftRightBy(_) | Op::ShiftRightUnsignedBy(_));
        op == Op::Move || self.is_avx512 || !(is_shift || matches!(location, Location::Uniform(_)))
    }

    fn load(&mut self, register: u8, from: Location) {
        let forms = match from {
            Location::Uniform(_) => [Code::VEX_Vbroadcastss_ymm_m32, Code::EVEX_Vbroadcastss_zmm_k1z_xmmm32],
            _ => encoding(Op::Move).0,
        };
        let register = self.overwritten(register);
        self.emit(Instruction::with2(self.code(forms), register, memory(from)));
    }

    fn store(&mut self, to: Location, register: u8) {
        let (forms, register) = match to {
            Location::Uniform(_) => {
                ([Code::VEX_Vmovss_m32_xmm, Code::EVEX_Vmovss_m32_k1_xmm], XMM0 + u32::from(register))
            }
            _ => ([Code::VEX_Vmovaps_ymmm256_ymm, Code::EVEX_Vmovaps_zmmm512_k1z_zmm], self.vector(register)),
        };
        self.emit(Instruction::with2(self.code(forms), memory(to), register));
    }

    fn apply(&mut self, op: Op, result: u8, operands: [u8; 3], last: Option<Location>) {
        if let (Op::Move, Some(location)) = (op, last) {
            return self.load(result, location);
        }
        let (forms, immediate) = encoding(op);
        let (code, [a, b, c]) = (self.code(forms), operands.map(|number| self.vector(number)));
        let selector = (op == Op::Select && self.is_avx512).then(|| self.mask_of(operands[0]));
        let compares = self.is_avx512
            && matches!(op, Op::Less | Op::LessEqual | Op::Equal | Op::IntGreater | Op::IntEqual);
        let vector = self.overwritten(result);
        let to = if compares { K0 + (self.oldest_mask as u32 + 1) } else { vector };
        macro_rules! with_last {
            ($last:expr) => {
                match (op.operand_count(), immediate.map(u32::from)) {
                    (1, None) => Instruction::with2(code, to, $last),
                    (1, Some(immediate)) => Instruction::with3(code, to, $last, immediate),
                    (2, None) => Instruction::with3(code, to, a, $last),
                    (2, Some(immediate)) => Instruction::with4(code, to, a, $last, immediate),
                    _ if self.is_avx512 => Instruction::with3(code, to, b, $last),
                    _ => Instruction::with4(code, to, b, $last, a),
                }
            };
        }
        let instruction = match last {
            Some(location) => with_last!(memory(location)),
            None => with_last!([a, b, c][op.operand_count() - 1]),
        };
        self.emit(instruction.map(|mut instruction| {
            instruction.set_is_broadcast(matches!(last, Some(Location::Uniform(_))));
            instruction.set_op_mask(selector.unwrap_or(Register::None));
            instruction
        }));
        if compares {
            self.emit(Instruction::with2(Code::EVEX_Vpmovm2d_zmm_kr, vector, to));
            self.masks[self.oldest_mask] = Some(result);
            self.oldest_mask = (self.oldest_mask + 1) % self.masks.len();
        }
    }

    fn test(&mut self, mask: u8) {
        let instruction = match self.is_avx512 {
            true => Instruction::with2(Code::VEX_Kmovw_r32_kr, R10D, self.mask_of(mask)),
            false => Instruction::with2(Code::VEX_Vmovmskps_r32_ymm, R10D, self.vector(mask)),
        };
        self.emit(instruction);
        self.emit(Instruction::with2(Code::Or_r32_rm32, PASSED, R10D));
    }

    fn begin_function(&mut self) -> usize {
        while !self.length.is_multiple_of(32) {
            self.emit(Ok(Instruction::with(Code::Int3)));
        }
        let start = self.length;
        self.masks = [None; _];
        self.emit(Instruction::with2(Code::Xor_r32_rm32, EAX, EAX));
        start
    }

    fn begin_vector(&mut self) {
        (self.loop_start, self.masks) = (self.length, [None; _]);
        self.emit(Instruction::with2(Code::Xor_r32_rm32, PASSED, PASSED));
        self.emit(Instruction::with2(Code::Tzcnt_r64_rm64, VECTOR, VECTORS));
        self.emit(Instruction::with2(Code::Shl_rm64_imm8, VECTOR, 8));
        self.emit(Instruction::with2(Code::Add_r64_rm64, VECTOR, ROWS));
    }

    fn end_vector(&mut self, has_test: bool) {
        if has_test {
            self.emit(Instruction::with2(Code::VEX_Blsi_r64_rm64, R10, VECTORS));
            self.emit(Instruction::with2(Code::Test_rm32_r32, PASSED, PASSED));
            self.emit(Instruction::with2(Code::Cmovne_r64_rm64, R8, R10));
            self.emit(Instruction::with2(Code::Or_r64_rm64, RAX, R8));
        }
        self.emit(Instruction::with2(Code::VEX_Blsr_r64_rm64, VECTORS, VECTORS));
        self.emit(Instruction::with_branch(Code::Jne_rel32_64, self.loop_start as u64));
    }

    fn end_function(&mut self) {
        self.emit(Ok(Instruction::with(Code::VEX_Vzeroupper)));
        self.emit(Ok(Instruction::with(Code::Retnq)));
    }

    fn finish(mut self) -> Vec<u8> {
        self.encoder.take_buffer()
    }
}
