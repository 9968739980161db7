//! The reasons why a draw may show nothing.

use std::fmt;

macro_rules! causes {
    ($($name:ident $sentence:literal,)*) => {
        /// The likely reason why a draw shows nothing. It displays as one sentence.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Cause {
            $(#[doc = $sentence] $name,)*
        }

        impl fmt::Display for Cause {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(match self { $(Self::$name => $sentence,)* })
            }
        }
    };
}

causes! {
    NoPrimitives "It has no instances, or too few vertices for one primitive.",
    EmptyViewport "Its viewport has no width or height, or lies outside the target.",
    EmptyScissor "Its scissor rectangle is empty, or lies outside the viewport.",
    NotFinite "Its positions are NaN or infinite: look for a division by zero or a normalised zero vector.",
    ZeroScale "Each primitive's vertices land on one point, as with a scale of zero.",
    ZeroW "Its positions have a w of 0, which makes them directions: extend them with 1.",
    TransposedMatrix "Its matrix looks transposed: glam's are column-major, and take the vector on the right.",
    WrongOrder "Its matrices look multiplied in the wrong order, which should be projection * view * model.",
    BehindCamera "It is all behind the camera, which looks along +z unless its projection is right-handed.",
    OpenGlDepth "Its depths are from -1 to 0, as with an OpenGL-style projection or just inside the near plane: here they run from 0 to 1.",
    BeforeNearPlane "It is all nearer than the near plane.",
    PastFarPlane "It is all past the far plane.",
    OutsideView "It is all outside the view.",
    Winding "Its triangles are all culled for their facing: reverse their winding, or change the cull mode.",
    Scissored "It is all outside its scissor rectangle.",
    SampleMask "Its sample mask lets no sample through.",
    CoversNoSample "Its primitives are too small or too thin to cover a sample.",
    Discarded "Its shader discards every pixel.",
    DepthClear "The depth buffer was cleared to a value that nothing can pass against: 1 suits `Less`, and 0 `Greater`.",
    FailsStencil "Every sample fails the stencil test, or the depth test after it.",
    FailsDepth "Every sample fails the depth test, so it is hidden behind what was drawn before.",
    ZeroWriteMask "Its write mask lets no channel through.",
    ZeroAlpha "Its alpha is zero everywhere, so it is wholly transparent.",
}
