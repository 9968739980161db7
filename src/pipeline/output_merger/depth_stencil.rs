//! The depth and stencil tests, for one sample of sixteen pixels.

use crate::pipeline::pipeline_state::{DepthStencilTest, SATURATES, StencilFaceTest, StencilTest};
use crate::pipeline::tile::{PixelLocations, Plane};
use crate::simd::{F32, I32, Isa, Mask};

impl DepthStencilTest {
    /// [`Self::apply`] for one sample and a quantized depth, if there is no stencil test.
    #[inline(always)]
    pub(crate) fn apply_to_one(&self, stored: &mut u32, depth: u32) -> bool {
        let passes = self.test.passes_one(depth, *stored);
        if self.writes_depth {
            *stored = std::hint::select_unpredictable(passes, depth, *stored);
        }
        passes
    }

    /// Tests the covered lanes, updates the buffers, and returns the lanes that pass. `planes` starts
    /// at the sample's depth plane, and its stencil plane is `samples` further on.
    #[inline(always)]
    pub(crate) fn apply<S: Isa, const GROUPS: usize>(
        &self,
        location: &PixelLocations<GROUPS>,
        (planes, samples): (&mut [Plane], usize),
        depth: F32<S>,
        covered: Mask<S>,
        back_facing: u16,
    ) -> Mask<S> {
        let depth = self.quantize(depth);
        let mut passes = self.test.passes(depth, location.load(&planes[0]));
        if let Some(stencil) = &self.stencil {
            let (stored, is_back) = (location.load::<S>(&planes[samples]), Mask::from_bits(back_facing));
            let front = stencil.test(&stencil.front, stored, passes);
            let back = stencil.test(&stencil.back, stored, passes);
            passes &= is_back & back.0 | !is_back & front.0;
            if stencil.write_mask != 0 {
                let encoded_op = front.1.replace(is_back, back.1);
                let stepped = ((stored & encoded_op ^ encoded_op >> 8) & 255) + (encoded_op >> 24);
                let result = stepped.replace((encoded_op & SATURATES).gt(0), stepped.clamp(0, 255));
                location.store(
                    &mut planes[samples],
                    stored ^ (stored ^ result) & stencil.write_mask,
                    covered,
                );
            }
        }
        passes &= covered;
        if self.writes_depth {
            location.store(&mut planes[0], depth, passes);
        }
        passes
    }
}

impl StencilTest {
    /// Whether each lane passes one face's test, and the encoded operation that then applies.
    #[inline(always)]
    fn test<S: Isa>(
        &self,
        face: &StencilFaceTest,
        stored: I32<S>,
        passes_depth: Mask<S>,
    ) -> (Mask<S>, I32<S>) {
        let passes = face.test.passes(I32::splat(self.reference), stored & self.read_mask);
        let [fail, depth_fail, pass] = face.encoded_ops;
        (passes, I32::splat(fail).replace(passes, I32::splat(depth_fail).replace(passes_depth, pass)))
    }
}
