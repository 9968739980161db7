//! Turns kernels into machine code.
//!
//! Each becomes a function of the batch's rows, its table, some rows to spill into, and a bit for each vector to run
//! on. It returns a bit for each that passes its test. It reaches memory only at fixed offsets from those arguments.

#[cfg(any(target_arch = "aarch64", all(test, target_arch = "x86_64")))]
pub(super) mod neon;
#[cfg(any(target_arch = "aarch64", target_arch = "x86_64"))]
pub(super) mod registers;
#[cfg(target_arch = "x86_64")]
pub(super) mod x86;

#[cfg(any(target_arch = "aarch64", target_arch = "x86_64"))]
mod executable;
#[cfg(any(target_arch = "aarch64", target_arch = "x86_64"))]
pub(super) use executable::Executable;

/// No code is generated for this processor.
#[cfg(not(any(target_arch = "aarch64", target_arch = "x86_64")))]
pub(super) enum Executable {}

#[cfg(not(any(target_arch = "aarch64", target_arch = "x86_64")))]
impl Executable {
    pub fn new(_: crate::simd::Cpu, _: &[super::plan::Kernel], _: usize) -> Option<Self> {
        None
    }

    pub fn run(
        &self,
        _: usize,
        _: &mut [crate::simd::Row],
        _: &mut [u32],
        _: &mut Vec<crate::simd::Row>,
        _: u64,
    ) -> u64 {
        match *self {}
    }
}
