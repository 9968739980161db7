//! Runs texture instructions from a table, one query to each 2x2 quad.

use bytemuck::{Pod, Zeroable};
use rastrum::prelude::*;
use rastrum::{Coordinates, Dimension};

use super::WHOLE_SCREEN;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction {
    Level,
    Gradient,
    Implicit,
    Bias,
    Compare,
    Load,
    LoadInt,
    Gather(u8),
    GatherCompare,
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Query {
    pub at: Vec3,
    pub across: Vec3,
    pub down: Vec3,
    /// The level, bias or reference; or in a cube array, the cube.
    pub extra: f32,
}

impl Query {
    pub fn new(at: Vec3, extra: f32) -> Self {
        Self { at, extra, ..Self::default() }
    }
}

struct Lookups<'a> {
    texture: &'a Texture,
    sampler: Sampler,
    instruction: Instruction,
    coordinates: usize,
    queries: &'a [Query],
}

shader!(
    impl Lookups<'_> {
        fn filter<L: Lanes, C: Coordinates<L>>(&self, [at, across, down]: [C; 3], extra: Float<L>) -> Float4<L> {
            let (texture, sampler) = (self.texture, &self.sampler);
            match self.instruction {
                Instruction::Gradient => texture.sample_grad(sampler, at, across, down),
                Instruction::Implicit => texture.sample(sampler, at),
                Instruction::Bias => texture.sample_bias(sampler, at, extra),
                Instruction::Compare => Float4::splat(texture.sample_compare(sampler, at, extra)),
                Instruction::Gather(channel) => texture.gather(sampler, at, channel),
                Instruction::GatherCompare => texture.gather_compare(sampler, at, extra),
                _ => texture.sample_level(sampler, at, extra),
            }
        }
    }

    impl Shader for Lookups<'_> {
        type Varyings<L: Lanes> = ();

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, ()) {
            (vertex.read(WHOLE_SCREEN), ())
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, (): ()) -> Float4<L> {
            let (column, row) = (pixel.position().x.to_int(), pixel.position().y.to_int());
            let index = column >> 1;
            let across = self.queries.field(|query| &query.across).at(index);
            let down = self.queries.field(|query| &query.down).at(index);
            let extra = self.queries.field(|query| &query.extra).at(index);
            let at = self.queries.field(|query| &query.at).at(index);
            let at = (column & 1).eq(1).select(at + across, at);
            let at = row.eq(1).select(at + down, at);
            let (x, y, layer, level) = (at.x.to_int(), at.y.to_int(), at.z.to_int(), extra.to_int());
            match self.instruction {
                Instruction::Load => self.texture.load(x, y, layer, level),
                Instruction::LoadInt => {
                    let word = self.texture.load_int(x, y, layer, level);
                    float4((word & 0xffff).to_float(), word.shr_unsigned(16).to_float(), 0.0, 0.0)
                }
                _ if self.coordinates == 2 => self.filter([at.xy(), across.xy(), down.xy()], extra),
                _ if self.coordinates == 4 => self.filter([at.extend(extra), across.extend(0.0), down.extend(0.0)], Float::splat(0.0)),
                _ => self.filter([at, across, down], extra),
            }
        }
    }
);

/// Each query's result. `LoadInt` gives the word's low and high halves in red and green.
pub fn look_up(
    device: &Device,
    texture: &Texture,
    sampler: Sampler,
    instruction: Instruction,
    queries: &[Query],
) -> rastrum::Result<Vec<Vec4>> {
    let coordinates = match texture.shape().dimension {
        Dimension::Flat => 2,
        Dimension::CubeArray => 4,
        _ => 3,
    };
    let mut target = Texture::new(Format::Rgba32Float, (queries.len() as u32 * 2, 2))?;
    let mut pass = device.pass(Attachments::new().color(&mut target, Load::Clear(Vec4::splat(-7.0))))?;
    pass.draw(Lookups { texture, sampler, instruction, coordinates, queries }, Draw::vertices(0..3))?;
    pass.run()?;
    Ok(target.to_colors().unwrap().into_iter().step_by(2).take(queries.len()).collect())
}
