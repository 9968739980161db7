//! Runs NEON code on x86: as a program of its own under qemu, which prints its memory when it is done.

#![allow(clippy::useless_conversion, reason = "`dynasm!` converts its operands")]

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use dynasmrt::aarch64::Aarch64Relocation;
use dynasmrt::{DynasmApi, VecAssembler, dynasm};

use super::{Case, Outcome, STRIDE, case};
use crate::compiler::generate::neon::Neon;
use crate::compiler::generate::registers::assemble;
use crate::simd::{Cpu, Row};

/// Where the file is loaded.
const BASE: usize = 0x40_0000;
/// Room for its headers.
const HEADERS: usize = 128;

/// An ELF file with one segment, which holds all of it and can be read, written and run.
fn elf_headers(entry: usize, size: usize) -> Vec<u8> {
    let [entry, base, size] = [BASE + entry, BASE, size].map(|number| number as u64);
    let file: [u64; 8] =
        [0x0001_0102_464c_457f, 0, 0x0000_0001_00b7_0002, entry, 64, 0, 0x0038_0040_0000_0000, 1];
    let segment: [u64; 8] = [7 << 32 | 1, 0, base, base, size, size, 0x1_0000, 0];
    bytemuck::cast_slice(&[file, segment]).to_vec()
}

fn run(case: &Case) -> std::io::Result<Outcome> {
    let code = assemble(Neon::new(), &case.plan.kernels, STRIDE);
    let mut file = vec![0; HEADERS];
    let mut add = |bytes: &[u8]| {
        file.resize(file.len().next_multiple_of(size_of::<Row>()), 0);
        file.extend_from_slice(bytes);
        file.len() - bytes.len()
    };
    let (rows, passed) = (add(bytemuck::cast_slice(&case.rows)), add(&vec![0; code.entries.len() * 8]));
    let (table, spill) =
        (add(bytemuck::cast_slice(&case.table)), add(&vec![0; code.spill_rows * size_of::<Row>() + 4096]));
    let kernels = add(&code.bytes);

    let mut main = VecAssembler::<Aarch64Relocation>::new(0);
    let set = |main: &mut VecAssembler<_>, register: u8, value: usize| {
        dynasm!(main; .arch aarch64; movz X(register), value as u32 & 0xffff; movk X(register), value as u32 >> 16, lsl 16);
    };
    for (index, entry) in code.entries.iter().enumerate() {
        for (register, offset) in
            [(0, rows), (1, table), (2, spill), (10, kernels + entry), (19, passed + index * 8)]
        {
            set(&mut main, register, BASE + offset);
        }
        set(&mut main, 3, case.vectors as usize);
        dynasm!(main; .arch aarch64; blr x10; str x0, [x19]);
    }
    set(&mut main, 1, BASE + rows);
    set(&mut main, 2, table - rows);
    // Linux's `write` to the standard output, and then its `exit`.
    dynasm!(main; .arch aarch64; movz x0, 1; movz x8, 64; svc 0; movz x0, 0; movz x8, 93; svc 0);
    let entry = add(&main.finalize().unwrap());
    let headers = elf_headers(entry, file.len());
    file[..HEADERS].copy_from_slice(&headers);

    let program = tempfile::NamedTempFile::new()?.into_temp_path();
    std::fs::write(&program, file)?;
    std::fs::set_permissions(&program, PermissionsExt::from_mode(0o700))?;
    let memory = Command::new("qemu-aarch64").arg(&program).output()?.stdout;
    let (rows, passed) = memory.split_at(passed - rows);
    Ok((
        case.outputs(&bytemuck::pod_collect_to_vec(rows)),
        bytemuck::pod_collect_to_vec(&passed[..code.entries.len() * 8]),
    ))
}

#[test]
fn neon_gives_the_same_bits() {
    for (seed, case) in (0..120).map(|seed| (seed, case(seed))) {
        match run(&case) {
            Err(error)
                if error.kind() == std::io::ErrorKind::NotFound && std::env::var_os("CI").is_none() =>
            {
                return eprintln!("skipped: qemu-aarch64 is not installed");
            }
            outcome => assert!(outcome.unwrap() == case.interpret(Cpu::best()), "seed {seed}"),
        }
    }
}
