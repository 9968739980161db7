//! Any shader behind `dyn`. This is the only code that is generic over the user's.

use super::language::{Compute, Float4, Function, Int, Output, Pixel, Reader, Shader, Thread, Value, Vertex};
use super::lending::{Lend, lend};
use super::trace::{self, Layout};
use crate::compiler::Memory;

/// What the pipeline needs of a shader, whatever its language.
pub trait Functions: Sync {
    /// Lists its operations on this thread's tape.
    fn trace(&self);

    /// Calls `borrower` once, with the buffers that the trace of a function numbered.
    fn lend(&self, loan: Loan<'_>, borrower: &mut dyn FnMut(&[Memory<'_>]));
}

/// The buffers that one function needs.
#[derive(Clone, Copy)]
pub struct Loan<'a> {
    pub function: Function,
    pub varyings: &'a Layout,
    /// The first, which the draw has itself.
    pub constants: Memory<'a>,
    /// How many there are with that.
    pub count: usize,
}

/// What a pass can draw with: any [`Shader`], or one in WGSL.
pub trait DrawShader: Sized {
    #[doc(hidden)]
    fn boxed<'a>(self) -> Box<dyn Functions + 'a>
    where
        Self: 'a;
}

/// What a pass can dispatch: any [`Compute`], or a compute shader in WGSL.
pub trait ComputeShader: Sized {
    #[doc(hidden)]
    fn boxed<'a>(self) -> Box<dyn Functions + 'a>
    where
        Self: 'a;
}

/// Another draw's shader.
pub(crate) struct Borrowed<'a>(pub &'a dyn Functions);

impl Functions for Borrowed<'_> {
    fn trace(&self) {
        self.0.trace();
    }

    fn lend(&self, loan: Loan<'_>, borrower: &mut dyn FnMut(&[Memory<'_>])) {
        self.0.lend(loan, borrower);
    }
}

pub(super) struct Drawn<T>(pub T);
struct Dispatched<T>(T);

impl<T: Shader> DrawShader for T {
    fn boxed<'a>(self) -> Box<dyn Functions + 'a>
    where
        Self: 'a,
    {
        Box::new(Drawn(self))
    }
}

impl<T: Compute> ComputeShader for T {
    fn boxed<'a>(self) -> Box<dyn Functions + 'a>
    where
        Self: 'a,
    {
        Box::new(Dispatched(self))
    }
}

/// Gives a [`Value`] its words from an iterator, and its `Option`s from a bit for each.
pub(super) struct WordReader<I>(pub I, pub u64);

impl<L: super::Lanes, I: Iterator<Item = L::Word>> Reader<L> for WordReader<I> {
    #[inline]
    fn word(&mut self) -> Int<L> {
        Int(self.0.next().unwrap_or_else(|| L::literal(0)))
    }

    #[inline]
    fn option(&mut self) -> bool {
        self.1 = self.1.rotate_right(1);
        self.1 >> 63 == 1
    }
}

impl<T: Shader> Functions for Drawn<T> {
    fn trace(&self) {
        let layout = trace::vertex_function(&mut |vertex, varyings| {
            let (position, values) = self.0.vertex(vertex);
            values.write(varyings, Default::default());
            position
        });
        trace::pixel_function(&mut |pixel, varyings, colors| {
            let output = self.0.pixel(pixel, Value::read(&mut WordReader(varyings, layout.present)));
            output.emit(&mut |index, color: Float4<_>, is_integer| colors.set(index, color, is_integer));
        });
    }

    fn lend(&self, loan: Loan<'_>, borrower: &mut dyn FnMut(&[Memory<'_>])) {
        let function = || match loan.function {
            Function::Vertex => drop(self.0.vertex::<Lend>(&Vertex::new([(); _]))),
            _ => {
                let varyings = Value::read(&mut WordReader(std::iter::empty(), loan.varyings.present));
                self.0.pixel::<Lend>(&Pixel::new([(); _]), varyings);
            }
        };
        lend(&[loan.constants], loan.count, &function, borrower);
    }
}

impl<T: Compute> Functions for Dispatched<T> {
    fn trace(&self) {
        trace::compute_function(T::WORKGROUP_SIZE, &mut |thread, _| self.0.compute(thread));
    }

    fn lend(&self, loan: Loan<'_>, borrower: &mut dyn FnMut(&[Memory<'_>])) {
        let function = || self.0.compute::<Lend>(&Thread::new([(); _], T::WORKGROUP_SIZE));
        lend(&[loan.constants], loan.count, &function, borrower);
    }
}
