//! Which instruction set runs, and the proof that the processor has it.
#![allow(unsafe_code)]

use std::fmt;

use fearless_simd::{Level, Simd};

/// A family of vector instructions. Every level draws the same picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SimdLevel {
    /// The x86-64 baseline.
    Sse2,
    /// x86-64-v2. It runs the kernels of `Sse2`.
    Sse4_2,
    /// x86-64-v3.
    Avx2,
    /// AVX-512 as in Ice Lake, Zen 4 and later.
    Avx512,
    /// The AArch64 baseline.
    Neon,
    /// WebAssembly's `simd128`.
    Wasm,
    /// Plain Rust, on processors with none of the others.
    Scalar,
}

impl SimdLevel {
    /// The levels that this processor runs, slowest first.
    pub fn supported() -> Vec<Self> {
        Cpu::all().map(Cpu::level).collect()
    }
}

impl fmt::Display for SimdLevel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Sse2 => "sse2",
            Self::Sse4_2 => "sse4.2",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
            Self::Neon => "neon",
            Self::Wasm => "wasm",
            Self::Scalar => "scalar",
        })
    }
}

/// A level that this processor is known to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cpu(SimdLevel);

impl Cpu {
    /// The quickest level.
    pub fn best() -> Self {
        Self::all().last().expect("every target has a baseline level")
    }

    /// The level, if the processor has it.
    pub fn at(level: SimdLevel) -> Option<Self> {
        Self::all().find(|cpu| cpu.0 == level)
    }

    /// The level's name.
    #[inline(always)]
    pub const fn level(self) -> SimdLevel {
        self.0
    }

    /// The level whose kernels it runs. Kernels for SSE4.2 alone would add a quarter to a build.
    #[inline(always)]
    pub const fn kernels(self) -> SimdLevel {
        if matches!(self.0, SimdLevel::Sse4_2) { SimdLevel::Sse2 } else { self.0 }
    }
}

/// An instruction set to compile a kernel for.
///
/// Code that is generic over it must be entered through [`dispatch!`]. Outside this crate only
/// the [`Baseline`] can be named, so users' code has no other way in.
pub trait Isa: Simd {
    /// This level, for calls into kernels that are compiled out of line.
    const CPU: Cpu;

    /// The token that `fearless_simd` asks for.
    ///
    /// # Safety
    /// The processor must have this level.
    unsafe fn assume_token() -> Self;
}

/// The token of the level that the calling kernel was compiled for.
#[inline(always)]
pub(super) fn token<S: Isa>() -> S {
    // SAFETY: code generic over `Isa` runs only as the baseline, or under `dispatch!`, which takes a `Cpu`;
    // and `Cpu::all` makes one only after detecting the level.
    unsafe { S::assume_token() }
}

/// Runs a kernel with a level's instructions. Only [`dispatch!`] calls this.
#[inline(always)]
pub fn enter<S: Isa, R>(cpu: Cpu, kernel: impl FnOnce() -> R) -> R {
    assert!(cpu.kernels() == S::CPU.0);
    token::<S>().vectorize(kernel)
}

/// The level that has no kernels of its own and runs those of `level`, if the processor has one.
fn sharing_kernels(_level: SimdLevel, _detected: Level) -> Option<Cpu> {
    #[cfg(target_arch = "x86_64")]
    if _level == SimdLevel::Sse2 && _detected.as_sse4_2().is_some() {
        return Some(Cpu(SimdLevel::Sse4_2));
    }
    None
}

macro_rules! levels {
    ($level:ident: $baseline:ident $($rest:tt)*) => {
        /// The instruction set that every processor of this target has, and so needs no [`dispatch!`].
        pub type Baseline = tokens::$baseline;

        levels!(@all $level: $baseline $($rest)*);
    };
    (@all $($level:ident: $token:ident = $make:expr, if $supported:expr;)*) => {
        /// The token types of this target, for [`dispatch!`].
        pub mod tokens {
            pub use fearless_simd::{$($token),*};
        }

        $(impl Isa for tokens::$token {
            const CPU: Cpu = Cpu(SimdLevel::$level);

            #[inline(always)]
            #[allow(unused_unsafe, reason = "baseline tokens are safe to make")]
            unsafe fn assume_token() -> Self {
                // SAFETY: the caller vouches for the level.
                unsafe { $make }
            }
        })*

        impl Cpu {
            fn all() -> impl Iterator<Item = Self> {
                let detected = Level::new();
                let levels: [(_, fn(Level) -> bool); _] = [$((SimdLevel::$level, $supported)),*];
                levels.into_iter().filter(move |(_, has)| has(detected)).flat_map(move |(level, _)| {
 [Self(level)].into_iter().chain(sharing_kernels(level, detected))
 })
            }
        }

        /// Runs `$body` with `$isa` as the type of the given [`Cpu`]'s instruction set.
        macro_rules! dispatch {
            ($cpu:expr, $isa:ident => $body:expr) => {
                {
                let cpu = $cpu;
                match cpu.kernels() {
                    $($crate::simd::SimdLevel::$level => {
                        type $isa = $crate::simd::tokens::$token;
                        $crate::simd::enter::<$isa, _>(
                            cpu,
                            #[inline(always)]
                            || $body,
                        )
                    })*
                    _ => unreachable!("a Cpu holds one of this target's levels"),
                }}
            };
        }
        pub(crate) use dispatch;
    };
}

#[cfg(target_arch = "x86_64")]
levels! {
    Sse2: Sse2 = Self::assume_supported(), if |level| level.as_sse2().is_some();
    Avx2: Avx2 = Self::assume_supported(), if |level| level.as_avx2().is_some();
    Avx512: Avx512 = Self::assume_supported(), if |level| level.as_avx512().is_some();
}

#[cfg(target_arch = "aarch64")]
levels! {
    Neon: Neon = Self::assume_supported(), if |level| level.as_neon().is_some();
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
levels! {
    Wasm: WasmSimd128 = Self::assume_supported(), if |level| level.as_wasm_simd128().is_some();
}

#[cfg(not(any(
    target_arch = "x86_64",
    target_arch = "aarch64",
    all(target_arch = "wasm32", target_feature = "simd128")
)))]
levels! {
    Scalar: Fallback = Self::new(), if |_| true;
}
