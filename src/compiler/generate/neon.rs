//! NEON. A vector is four registers, which go two at a time.
//!
//! x0 to x3 are the arguments. x4 collects the result, x5 is the present half's first row, w6 its lanes that passed the
//! test, and w7 counts the halves. x9 and v31 are scratch.

#![allow(clippy::useless_conversion, reason = "`dynasm!` converts register numbers")]

use dynasmrt::aarch64::Aarch64Relocation;
use dynasmrt::{DynasmApi, DynasmLabelApi, VecAssembler, dynasm};

use super::registers::{Assembler, Location};
use crate::compiler::code::Op;

pub(crate) struct Neon(VecAssembler<Aarch64Relocation>);

macro_rules! emit {
    ($this:ident $($instructions:tt)*) => {{
        dynasm!($this.0; .arch aarch64 $($instructions)*);
    }};
}

impl Neon {
    pub fn new() -> Self {
        Self(VecAssembler::new(0))
    }

    /// A base register, and an offset that fits in a load of this many bytes.
    fn address(&mut self, location: Location, bytes: u32) -> (u8, u32) {
        let (base, offset) = match location {
            Location::Row(offset) => (5, offset),
            Location::Uniform(offset) => (1, offset),
            Location::Spill(offset) => (2, offset),
        };
        let offset = u32::try_from(offset).expect("programs are limited in size");
        if offset < 4096 * bytes {
            return (base, offset);
        }
        emit!(self; movz w9, offset & 0xffff; movk w9, offset >> 16, lsl 16; add x9, X(base), x9);
        (9, 0)
    }

    fn select(&mut self, result: u8, mask: u8, otherwise: u8, then: u8) {
        if result == otherwise {
            emit!(self; bit V(result).b16, V(then).b16, V(mask).b16)
        } else if result == then {
            emit!(self; bif V(result).b16, V(otherwise).b16, V(mask).b16)
        } else {
            if result != mask {
                emit!(self; mov V(result).b16, V(mask).b16);
            }
            emit!(self; bsl V(result).b16, V(then).b16, V(otherwise).b16)
        }
    }
}

impl Assembler for Neon {
    /// The caller keeps v8 to v15.
    fn registers(&self) -> Vec<u8> {
        (0..8).chain(16..31).collect()
    }

    fn register_bytes(&self) -> usize {
        16
    }

    fn parts(&self) -> usize {
        2
    }

    fn reads_memory(&self, op: Op, _: Location) -> bool {
        op == Op::Move
    }

    fn load(&mut self, register: u8, from: Location) {
        if let Location::Uniform(_) = from {
            let (base, offset) = self.address(from, 4);
            emit!(self; ldr S(register), [XSP(base), offset]; dup V(register).s4, V(register).s[0])
        } else {
            let (base, offset) = self.address(from, 16);
            emit!(self; ldr Q(register), [XSP(base), offset])
        }
    }

    fn store(&mut self, to: Location, register: u8) {
        if let Location::Uniform(_) = to {
            let (base, offset) = self.address(to, 4);
            emit!(self; str S(register), [XSP(base), offset])
        } else {
            let (base, offset) = self.address(to, 16);
            emit!(self; str Q(register), [XSP(base), offset])
        }
    }

    fn apply(&mut self, op: Op, to: u8, [a, b, c]: [u8; 3], last: Option<Location>) {
        if let Some(location) = last {
            return self.load(to, location);
        }
        match op {
            Op::Move => emit!(self; mov V(to).b16, V(a).b16),
            Op::Add => emit!(self; fadd V(to).s4, V(a).s4, V(b).s4),
            Op::Subtract => emit!(self; fsub V(to).s4, V(a).s4, V(b).s4),
            Op::Multiply => emit!(self; fmul V(to).s4, V(a).s4, V(b).s4),
            Op::Divide => emit!(self; fdiv V(to).s4, V(a).s4, V(b).s4),
            // NEON's own treat NaN and zeros another way.
            Op::Min | Op::Max => {
                let (greater, less) = if op == Op::Min { (b, a) } else { (a, b) };
                emit!(self; fcmgt v31.s4, V(greater).s4, V(less).s4);
                self.select(to, 31, b, a);
            }
            Op::Sqrt => emit!(self; fsqrt V(to).s4, V(a).s4),
            Op::Floor => emit!(self; frintm V(to).s4, V(a).s4),
            Op::Ceil => emit!(self; frintp V(to).s4, V(a).s4),
            Op::Trunc => emit!(self; frintz V(to).s4, V(a).s4),
            Op::Round => emit!(self; frintn V(to).s4, V(a).s4),
            Op::Less => emit!(self; fcmgt V(to).s4, V(b).s4, V(a).s4),
            Op::LessEqual => emit!(self; fcmge V(to).s4, V(b).s4, V(a).s4),
            Op::Equal => emit!(self; fcmeq V(to).s4, V(a).s4, V(b).s4),
            Op::ToInt => emit!(self; fcvtzs V(to).s4, V(a).s4),
            Op::ToFloat => emit!(self; scvtf V(to).s4, V(a).s4),
            Op::IntAdd => emit!(self; add V(to).s4, V(a).s4, V(b).s4),
            Op::IntSubtract => emit!(self; sub V(to).s4, V(a).s4, V(b).s4),
            Op::IntMultiply => emit!(self; mul V(to).s4, V(a).s4, V(b).s4),
            Op::IntMin => emit!(self; smin V(to).s4, V(a).s4, V(b).s4),
            Op::IntMax => emit!(self; smax V(to).s4, V(a).s4, V(b).s4),
            Op::UnsignedMin => emit!(self; umin V(to).s4, V(a).s4, V(b).s4),
            Op::IntGreater => emit!(self; cmgt V(to).s4, V(a).s4, V(b).s4),
            Op::IntEqual => emit!(self; cmeq V(to).s4, V(a).s4, V(b).s4),
            Op::And => emit!(self; and V(to).b16, V(a).b16, V(b).b16),
            Op::AndNot => emit!(self; bic V(to).b16, V(b).b16, V(a).b16),
            Op::Or => emit!(self; orr V(to).b16, V(a).b16, V(b).b16),
            Op::Xor => emit!(self; eor V(to).b16, V(a).b16, V(b).b16),
            Op::ShiftLeft => emit!(self; ushl V(to).s4, V(a).s4, V(b).s4),
            Op::ShiftRight => emit!(self; neg v31.s4, V(b).s4; sshl V(to).s4, V(a).s4, v31.s4),
            Op::ShiftRightUnsigned => emit!(self; neg v31.s4, V(b).s4; ushl V(to).s4, V(a).s4, v31.s4),
            Op::ShiftLeftBy(count) => emit!(self; shl V(to).s4, V(a).s4, u32::from(count)),
            Op::ShiftRightBy(count) => emit!(self; sshr V(to).s4, V(a).s4, u32::from(count)),
            Op::ShiftRightUnsignedBy(count) => emit!(self; ushr V(to).s4, V(a).s4, u32::from(count)),
            Op::Select => self.select(to, a, b, c),
            Op::Shuffle(0xa0) => emit!(self; trn1 V(to).s4, V(a).s4, V(a).s4),
            Op::Shuffle(0xf5) => emit!(self; trn2 V(to).s4, V(a).s4, V(a).s4),
            Op::Shuffle(0x44) => emit!(self; dup V(to).d2, V(a).d[0]),
            Op::Shuffle(0xee) => emit!(self; dup V(to).d2, V(a).d[1]),
            Op::Shuffle(order) => emit!(self; dup V(to).s4, V(a).s[u32::from(order & 3)]),
        }
    }

    fn test(&mut self, mask: u8) {
        emit!(self; umaxv s31, V(mask).s4; fmov w9, s31; orr w6, w6, w9)
    }

    fn begin_function(&mut self) -> usize {
        let start = self.0.offset().0;
        emit!(self; mov x4, xzr);
        start
    }

    fn begin_vector(&mut self) {
        emit!(self; vector:; rbit x5, x3; clz x5, x5; add x5, x0, x5, lsl 8; mov w6, wzr; movz w7, 2; half:)
    }

    /// A conditional branch would not reach across a large kernel.
    fn end_vector(&mut self, has_test: bool) {
        emit!(self; add x5, x5, 32; sub w7, w7, 1; cbz w7, >halves_done; b <half; halves_done:);
        if has_test {
            emit!(self; neg x9, x3; and x9, x9, x3; cmp w6, 0; csel x9, x9, xzr, ne; orr x4, x4, x9);
        }
        emit!(self; sub x9, x3, 1; and x3, x3, x9; cbz x3, >done; b <vector; done:)
    }

    fn end_function(&mut self) {
        emit!(self; mov x0, x4; ret)
    }

    fn finish(self) -> Vec<u8> {
        self.0.finalize().expect("every label is defined")
    }
}
