//! The library's enums as the values of options.

use clap::ValueEnum;

/// An enum for clap, with a line of help for each variant, that converts to the library's.
macro_rules! choices {
    ($($name:ident => $library:ty { $($variant:ident $help:literal,)* })*) => {$(
        #[derive(Clone, Copy, PartialEq, ValueEnum)]
        pub enum $name {
            $(#[value(help = $help)] $variant,)*
        }

        impl From<$name> for $library {
            fn from(choice: $name) -> Self {
                match choice { $($name::$variant => Self::$variant,)* }
            }
        }
    )*};
}

choices! {
    Shading => rastrum::scene::Shading {
        Pbr "Their materials, lit",
        Unlit "Their materials, with no lighting",
        Normals "Normals as the camera sees them: red is right, green up, blue towards it",
        Uvs "The first texture coordinates: u in red, v in green",
        Depth "Depth, from white at the near distance to black at the far one",
        BaseColor "The base colour, with nothing see-through",
        Metallic "Metalness, in grey",
        Roughness "Roughness, in grey",
        Overdraw "How many surfaces lie behind each pixel, from dark blue to white",
        MipLevel "The base colour map's mip level: blue is 0, then cyan, green, yellow and red",
        TriangleId "A colour for each triangle",
    }
    ToneMap => rastrum::scene::ToneMap {
        Neutral "Khronos PBR Neutral, which keeps hues",
        None "Bright colours are clipped",
    }
    ColorSpace => rastrum::formats::ColorSpace {
        Linear "Colours are sRGB, and are decoded for filtering, lighting and blending",
        Gamma "They are used as they are, as 2D games do",
    }
}
