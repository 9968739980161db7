//! A shader, geometry and a frame that the benchmarks share.

use rastrum::prelude::*;

pub const SIZE: [u32; 2] = [1920, 1080];
pub const PIXELS: u64 = SIZE[0] as u64 * SIZE[1] as u64;
pub const TWO_SIDED: State = State::DEFAULT.with_cull(CullMode::None);
/// One triangle over the whole target.
pub const COVER: &[Vec3] = &[vec3(-1.0, -1.0, 0.5), vec3(-1.0, 3.0, 0.5), vec3(3.0, -1.0, 0.5)];

/// Positions in clip space, with a colour that follows them. Each instance is moved by `step`.
#[derive(Clone, Copy)]
pub struct Gradient<'a> {
    pub positions: &'a [Vec3],
    pub step: Vec3,
}

pub fn gradient(positions: &[Vec3]) -> Gradient<'_> {
    Gradient { positions, step: Vec3::ZERO }
}

shader!(
    impl Shader for Gradient<'_> {
        type Varyings<L: Lanes> = Float3<L>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Float3<L>) {
            let position = vertex.read(self.positions) + self.step * vertex.instance_id().to_float();
            (position.extend(1.0), position * 0.5 + 0.5)
        }

        fn pixel<L: Lanes>(&self, _: &Pixel<L>, color: Float3<L>) -> Float4<L> {
            color.extend(0.5)
        }
    }
);

/// A device and a target, kept from frame to frame.
pub struct Rig {
    pub device: Device,
    pub target: Texture,
    pub samples: u32,
    pub depth: Format,
}

impl Rig {
    pub fn new([width, height]: [u32; 2]) -> Self {
        let target = Texture::new(Format::Rgba8, (width, height)).unwrap();
        Self { device: Device::new(), target, samples: 1, depth: Format::Depth32Float }
    }

    /// A pass that clears colour and depth.
    pub fn pass(&mut self) -> Pass<'_> {
        let attachments =
            Attachments::new().color(&mut self.target, Load::Clear(Vec4::W)).samples(self.samples);
        self.device.pass(attachments.depth(Target::transient(self.depth), Load::Clear(1.0))).unwrap()
    }

    /// A whole frame of one draw.
    pub fn frame<'a>(&'a mut self, shader: impl Shader + 'a, draw: Draw<'a, '_>) {
        let mut pass = self.pass();
        pass.draw(shader, draw).unwrap();
        pass.run().unwrap();
    }
}

/// Two triangles for each cell of a grid over the whole target.
pub fn grid([across, down]: [u32; 2]) -> (Vec<Vec3>, IndexBuffer) {
    let point = |at: u32| {
        vec3(
            (at % (across + 1)) as f32 / across as f32 * 2.0 - 1.0,
            (at / (across + 1)) as f32 / down as f32 * 2.0 - 1.0,
            0.5,
        )
    };
    let cells = (0..down).flat_map(|row| (0..across).map(move |column| row * (across + 1) + column));
    let indices: Vec<u32> = cells
        .flat_map(|at| [at, at + across + 1, at + 1, at + 1, at + across + 1, at + across + 2])
        .collect();
    ((0..(across + 1) * (down + 1)).map(point).collect(), indices.into())
}

/// A number from 0 to 1 that looks random, and is the same in every run.
pub fn noise(seed: usize) -> f32 {
    let mixed = (seed as u32).wrapping_mul(0x9e37_79b1);
    ((mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 8) as f32 / (1 << 24) as f32
}

pub fn pattern(format: Format, size: u32) -> Texture {
    let texel = |x: u32, y: u32| {
        Vec4::from([0, 1, 2, 3].map(|channel| noise((y / 4 * size + x / 4) as usize * 4 + channel)))
    };
    Texture::from_fn(format, size, size, texel).unwrap().with_mips().unwrap()
}
