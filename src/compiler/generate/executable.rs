//! Generated code in memory that runs. Its pages are written first and made executable after, never both.

#![allow(unsafe_code)]

use memmap2::{Mmap, MmapMut};

use super::registers::{MachineCode, assemble};
use crate::compiler::plan::Kernel;
use crate::simd::{Cpu, Row, SimdLevel};

#[cfg(target_arch = "x86_64")]
type Function = unsafe extern "sysv64" fn(*mut Row, *mut u32, *mut Row, u64) -> u64;
#[cfg(target_arch = "aarch64")]
type Function = unsafe extern "C" fn(*mut Row, *mut u32, *mut Row, u64) -> u64;

pub(crate) struct Executable {
    pages: Mmap,
    /// Without its bytes.
    code: MachineCode,
}

impl Executable {
    /// None if the level has no generator, or if the system lets no memory be executable.
    pub fn new(cpu: Cpu, kernels: &[Kernel], stride: usize) -> Option<Self> {
        let mut code = match cpu.level() {
            #[cfg(target_arch = "x86_64")]
            level @ (SimdLevel::Avx2 | SimdLevel::Avx512) => {
                assemble(super::x86::X86::new(level == SimdLevel::Avx512), kernels, stride)
            }
            #[cfg(target_arch = "aarch64")]
            SimdLevel::Neon => assemble(super::neon::Neon::new(), kernels, stride),
            _ => return None,
        };
        let mut pages = MmapMut::map_anon(code.bytes.len()).ok()?;
        pages.copy_from_slice(&std::mem::take(&mut code.bytes));
        #[cfg(target_arch = "aarch64")]
        dynasmrt::cache_control::synchronize_icache(&pages);
        Some(Self { pages: pages.make_exec().ok()?, code })
    }

    /// Runs a kernel on some vectors, and returns those that pass its test.
    #[inline]
    pub fn run(
        &self,
        kernel: usize,
        rows: &mut [Row],
        table: &mut [u32],
        spill: &mut Vec<Row>,
        vectors: u64,
    ) -> u64 {
        let MachineCode { ref entries, rows: first_rows, table_words, spill_rows, .. } = self.code;
        assert!(first_rows + vectors.ilog2() as usize * 4 <= rows.len() && table_words <= table.len());
        if spill.len() < spill_rows {
            spill.resize(spill_rows, Row::ZERO);
        }
        let entry = &self.pages[entries[kernel]..];
        // SAFETY: the entry is a function of this type, for a level that the processor has. It reaches no further into
        // its arguments than `assemble` noted, which was checked above, as was that there is a vector to run on.
        unsafe {
            let function = std::mem::transmute::<*const u8, Function>(entry.as_ptr());
            function(rows.as_mut_ptr(), table.as_mut_ptr(), spill.as_mut_ptr(), vectors)
        }
    }
}
