//! From a shader's steps to a WGSL module. No text of the user's goes into it, only numbers.

mod statements;

use bytemuck::{Pod, Zeroable};

use crate::pipeline::PipelineState;
use crate::shader::trace::{self, Action, Binding, Step};
use crate::shader::{Layout, Reflection};
use crate::{CullMode, Dimension, MAX_TARGETS, Topology};

/// What the module depends on, beside the shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub expansion: Option<Expansion>,
    /// How many of the shader's outputs have a target.
    pub targets: usize,
    /// A bit for each target of signed integers.
    pub signed_targets: u8,
    pub is_dual_source: bool,
    /// The samples in a pixel, if alpha sets their coverage.
    pub coverage_samples: Option<u32>,
}

/// How points, lines or a wireframe's edges become quads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Expansion {
    pub shape: ExpandedShape,
    pub corners: usize,
    /// The buffer with a plain list of 32-bit indices, if there is one.
    pub index_buffer: Option<u32>,
    pub cull_mode: CullMode,
    pub front_counter_clockwise: bool,
    pub clips_depth: bool,
    /// What stands for 1 in the depth buffer, or 0 if it holds floats.
    pub depth_steps: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum ExpandedShape {
    Square,
    ThinLine,
    WideLine,
}

/// The state that shaders read, which comes before their own constants. See `PRELUDE`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    corner: [f32; 2],
    half_size: [f32; 2],
    depth_range: [f32; 2],
    /// Steps and slope scale.
    bias: [f32; 2],
    bias_clamp: f32,
    /// Half a point's size or a line's width.
    reach: f32,
    /// The first index's place in its buffer or, with none, the first vertex.
    pub first: u32,
    pub base_vertex: i32,
}

const PRELUDE: &str = "diagnostic(off, derivative_uniformity);

struct Constants {
    corner: vec2f, half_size: vec2f, depth_range: vec2f, bias: vec2f, bias_clamp: f32, reach: f32,
    first: u32, base_vertex: i32,
    words: array<vec4u, WORDS / 4>,
}
@group(0) @binding(0) var<uniform> constants: Constants;
";

impl Header {
    pub fn of(pipeline_state: &PipelineState, topology: Topology) -> Self {
        let (view, rasterizer) = (pipeline_state.viewport, &pipeline_state.state.rasterizer);
        Self {
            corner: [view.x, view.y],
            half_size: [view.width / 2.0, view.height / 2.0],
            depth_range: [view.min_depth, view.max_depth],
            bias: [rasterizer.depth_bias as f32, rasterizer.slope_scaled_depth_bias],
            bias_clamp: rasterizer.depth_bias_clamp,
            reach: if topology.corners() == 1 { rasterizer.point_size } else { rasterizer.line_width } / 2.0,
            first: 0,
            base_vertex: 0,
        }
    }
}

/// What a module is bound to, in order.
#[derive(Default)]
pub(super) struct Interface {
    words: usize,
    pub buffers: u32,
    pub textures: Vec<Binding>,
    /// The sample type of the textures that each reads.
    pub samplers: Vec<trace::SampleType>,
}

impl Interface {
    pub fn of(steps: &[Step], variant: &Variant) -> Self {
        let buffers =
            variant.expansion.and_then(|expansion| expansion.index_buffer).map_or(0, |buffer| buffer + 1);
        let mut interface = Self { buffers, ..Self::default() };
        // The tracer numbers things in the order that it meets them.
        for step in steps {
            match step.action {
                Action::Constant(..) => interface.words += 1,
                Action::Read { buffer, .. } => interface.buffers = interface.buffers.max(buffer + 1),
                Action::Sample { texture, sampler, .. } if sampler as usize == interface.samplers.len() => {
                    interface.samplers.push(texture.sample_type)
                }
                _ => {}
            }
            if let Action::Sample { texture, .. } | Action::Load(texture) = step.action
                && texture.number as usize == interface.textures.len()
            {
                interface.textures.push(texture);
            }
        }
        Self { words: interface.words.max(1).next_multiple_of(4), ..interface }
    }

    pub fn constant_bytes(&self) -> usize {
        size_of::<Header>() + self.words * 4
    }

    fn declarations(&self) -> String {
        let buffers = (0..self.buffers).map(|number| format!("var<storage> buffer{number}: array<i32>"));
        let textures = self.textures.iter().map(|binding| {
            let shape = match binding.dimension {
                Dimension::Flat if binding.is_multisampled => "multisampled_2d",
                Dimension::Flat => "2d",
                Dimension::Array => "2d_array",
                Dimension::Volume => "3d",
                Dimension::Cube => "cube",
                Dimension::CubeArray => "cube_array",
            };
            match (binding.number, binding.sample_type) {
                (number, trace::SampleType::Compared) => {
                    format!("var texture{number}: texture_depth_{shape}")
                }
                (number, trace::SampleType::Uint) => format!("var texture{number}: texture_{shape}<u32>"),
                (number, trace::SampleType::Sint) => format!("var texture{number}: texture_{shape}<i32>"),
                (number, _) => format!("var texture{number}: texture_{shape}<f32>"),
            }
        });
        let samplers = self.samplers.iter().enumerate().map(|(number, sample_type)| {
            format!(
                "var sampler{number}: sampler{}",
                if *sample_type == trace::SampleType::Compared { "_comparison" } else { "" }
            )
        });
        let all = (1..).zip(buffers.chain(textures).chain(samplers));
        let all: String =
            all.map(|(binding, variable)| format!("@group(0) @binding({binding}) {variable};\n")).collect();
        format!("{PRELUDE}{all}const WORDS = {};\n", self.words)
    }
}

/// Up to four varyings that are interpolated alike, and share a location.
struct Field {
    is_flat: bool,
    is_linear: bool,
    is_centroid: bool,
    words: Vec<usize>,
}

fn fields(layout: &Layout) -> Vec<Field> {
    let mut fields: Vec<Field> = Vec::new();
    for word in 0..layout.words {
        let mode @ [is_flat, is_linear, is_centroid] =
            [layout.flat, layout.no_perspective, layout.centroid].map(|bits| bits >> word & 1 == 1);
        match fields.iter_mut().find(|field| {
            [field.is_flat, field.is_linear, field.is_centroid] == mode && field.words.len() < 4
        }) {
            Some(field) => field.words.push(word),
            None => fields.push(Field { is_flat, is_linear, is_centroid, words: vec![word] }),
        }
    }
    fields
}

fn vertex_struct(fields: &[Field]) -> String {
    let member = |(at, field): (usize, &Field)| {
        let (way, number) = match field {
            Field { is_flat: true, .. } => ("flat", 'i'),
            Field { is_linear: true, .. } => ("linear", 'f'),
            _ => ("perspective", 'f'),
        };
        let (place, size) = (if field.is_centroid { ", centroid" } else { "" }, field.words.len().max(2));
        format!("    @location({at}) @interpolate({way}{place}) field{at}: vec{size}{number},\n")
    };
    format!(
        "\nstruct Vertex {{\n    @builtin(position) @invariant position: vec4f,\n{}}}\n",
        fields.iter().enumerate().map(member).collect::<String>()
    )
}

/// The vertex stage's entry, with what `expand.wgsl` needs to know.
fn vertex_entry(fields: &[Field], expansion: Option<Expansion>) -> String {
    let Some(expansion) = expansion else {
        return "\n@vertex fn vertex_main(@builtin(vertex_index) id: u32, @builtin(instance_index) instance: u32) -> Vertex {
    return shade_vertex(i32(id), i32(instance));
}\n".into();
    };
    let Expansion { shape, corners, cull_mode, front_counter_clockwise, clips_depth, depth_steps, .. } =
        expansion;
    let vertex = expansion
        .index_buffer
        .map_or("i32(at)".into(), |buffer| format!("buffer{buffer}[at] + constants.base_vertex"));
    let between = |(at, field): (usize, &Field)| match field {
        Field { is_flat: true, .. } => format!(", first.field{at}"),
        Field { is_linear, .. } => {
            format!(", mix(a.field{at}, b.field{at}, {})", if *is_linear { "on_screen" } else { "t" })
        }
    };
    format!(
        "
const CORNERS = {corners}u;
const IS_THIN = {};
const CULLS_FRONT = {};
const CULLS_BACK = {};
const FRONT_COUNTER_CLOCKWISE = {front_counter_clockwise};
const CLIPS_DEPTH = {clips_depth};
const DEPTH_STEPS = {depth_steps}.0;
fn vertex_at(at: u32) -> i32 {{ return {vertex}; }}
fn between(first: Vertex, a: Vertex, b: Vertex, t: f32) -> Vertex {{
    let position = mix(a.position, b.position, t);
    let on_screen = t * b.position.w / position.w;
    return Vertex(position{});
}}
{}",
        shape == ExpandedShape::ThinLine,
        cull_mode == CullMode::Front,
        cull_mode == CullMode::Back,
        fields.iter().enumerate().map(between).collect::<String>(),
        include_str!("expand.wgsl"),
    )
}

/// The pixel stage's entry, around its statements.
fn pixel_entry(body: &str, shader: &Reflection, variant: &Variant) -> String {
    let mut members = String::new();
    let mut values = Vec::new();
    let mut checks = String::new();
    for target in 0..if variant.is_dual_source { 2 } else { variant.targets } {
        let place = if variant.is_dual_source {
            format!("@location(0) @blend_src({target})")
        } else {
            format!("@location({target})")
        };
        let number = match (shader.integer_outputs >> target & 1, variant.signed_targets >> target & 1) {
            (0, _) => 'f',
            (_, 0) => 'u',
            _ => 'i',
        };
        members += &format!("    {place} color{target}: vec4{number},\n");
        values.push(format!("bitcast<vec4{number}>(colors[{target}])"));
    }
    if shader.writes_depth {
        members += "    @builtin(frag_depth) depth: f32,\n";
        values.push("clamp(depth, constants.depth_range.x, constants.depth_range.y)".into());
    }
    if let Some(samples) = variant.coverage_samples {
        checks += &format!(
            "    let covered = u32(saturate(colors[0].w) * {samples} + 0.5);\n    if covered == 0 {{ discard; }}\n"
        );
        if samples > 1 {
            members += "    @builtin(sample_mask) mask: u32,\n";
            values.push("(1u << covered) - 1".into());
        }
    }
    if shader.discards || shader.varyings.clip_distances != 0 {
        checks += "    if discarded { discard; }\n";
    }
    let (declaration, returns, result) = match members.is_empty() {
        true => Default::default(),
        false => (
            format!("\nstruct Pixel {{\n{members}}}\n"),
            " -> Pixel",
            format!("    return Pixel({});\n", values.join(", ")),
        ),
    };
    format!(
        "{declaration}
@fragment fn pixel_main(vertex: Vertex, @builtin(front_facing) is_front_facing: bool){returns} {{
    var colors: array<vec4f, {MAX_TARGETS}>;
    var discarded = false;
    var depth = vertex.position.z;
{body}{checks}{result}}}
"
    )
}

pub(super) fn module(steps: &[Step], shader: &Reflection, variant: &Variant) -> String {
    let fields = fields(&shader.varyings);
    let [vertex, pixel] = statements::of(steps, &fields);
    [
        if variant.is_dual_source { "enable dual_source_blending;\n" } else { "" },
        &Interface::of(steps, variant).declarations(),
        &vertex_struct(&fields),
        &format!("\nfn shade_vertex(id: i32, instance: i32) -> Vertex {{\n    var vertex: Vertex;\n{vertex}    return vertex;\n}}\n"),
        &vertex_entry(&fields, variant.expansion),
        &pixel_entry(&pixel, shader, variant),
    ]
    .concat()
}
