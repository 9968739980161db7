//! Entry points around a shader's functions, in WGSL. They do what Direct3D's pipeline does and WebGPU's does not.

use bytemuck::{Pod, Zeroable};

use crate::pipeline::PipelineState;
use crate::shader::trace::Translation;
use crate::shader::{Layout, Reflection};
use crate::{CullMode, Topology};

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
    /// The number of the buffer with a plain list of 32-bit indices, if there is one.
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

pub(super) const HEADER_WORDS: usize = size_of::<Header>() / 4;

const PRELUDE: &str = "
struct Header {
    corner: vec2f,
    half_size: vec2f,
    depth_range: vec2f,
    bias: vec2f,
    bias_clamp: f32,
    reach: f32,
    first: u32,
    base_vertex: i32,
}

fn header() -> Header {
    let view = bitcast<vec4f>(constants[0]);
    let depth = bitcast<vec4f>(constants[1]);
    let rest = constants[2];
    return Header(view.xy, view.zw, depth.xy, depth.zw, bitcast<f32>(rest.x), bitcast<f32>(rest.y), rest.z, i32(rest.w));
}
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

/// Each word of the varyings in turn: its place in a `Vertex`, its type, and its type there.
fn places(layout: &Layout, fields: &[Field]) -> Vec<(String, &'static str, &'static str)> {
    let mut places = vec![Default::default(); layout.words];
    for (at, field) in fields.iter().enumerate() {
        for (&word, axis) in field.words.iter().zip(['x', 'y', 'z', 'w']) {
            let [own, held] = [layout.integers >> word & 1 == 1, field.is_flat]
                .map(|is_integer| if is_integer { "i32" } else { "f32" });
            places[word] = (format!("vertex.field{at}.{axis}"), own, held);
        }
    }
    places
}

/// Some words of a function's result.
fn words(range: std::ops::Range<usize>) -> String {
    Vec::from_iter(range.map(|word| format!("words.{}", Translation::member_name(word)))).join(", ")
}

fn shade_vertex(layout: &Layout, fields: &[Field]) -> String {
    let varyings = (4..).zip(places(layout, fields));
    let varyings = varyings.map(|(word, (place, _, held))| {
        format!("    {place} = bitcast<{held}>({});\n", words(word..word + 1))
    });
    format!(
        "
fn shade_vertex(id: i32, instance: i32) -> Vertex {{
    let words = vertex_function(id, instance);
    var vertex: Vertex;
    vertex.position = vec4({});
{}    return vertex;
}}
",
        words(0..4),
        varyings.collect::<String>(),
    )
}

/// The vertex stage's entry, with what `expand.wgsl` needs to know.
fn vertex_entry(fields: &[Field], expansion: Option<Expansion>, spare_binding: u32) -> String {
    let Some(expansion) = expansion else {
        return "\n@vertex fn vertex_main(@builtin(vertex_index) id: u32, @builtin(instance_index) instance: u32) -> Vertex {
    return shade_vertex(i32(id), i32(instance));
}\n".into();
    };
    let Expansion { shape, corners, cull_mode, front_counter_clockwise, clips_depth, depth_steps, .. } =
        expansion;
    let (indices, vertex) = match expansion.index_buffer {
        Some(_) => (
            format!("\n@group(0) @binding({spare_binding}) var<storage> indices: array<i32>;"),
            "indices[at] + header().base_vertex",
        ),
        None => (String::new(), "i32(at)"),
    };
    let between = |(at, field): (usize, &Field)| match field {
        Field { is_flat: true, .. } => format!(", first.field{at}"),
        Field { is_linear, .. } => {
            format!(", mix(a.field{at}, b.field{at}, {})", if *is_linear { "on_screen" } else { "t" })
        }
    };
    format!(
        "{indices}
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

fn pixel_entry(fields: &[Field], shader: &Reflection, variant: &Variant) -> String {
    let mut members = String::new();
    let mut values = Vec::new();
    let mut checks = String::new();
    let targets = 0..if variant.is_dual_source { 2 } else { variant.targets };
    for target in targets.filter(|target| shader.skipped_outputs >> target & 1 == 0) {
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
        values.push(format!("vec4{number}(vec4({}))", words(target * 4..target * 4 + 4)));
    }
    if shader.writes_depth {
        members += "    @builtin(frag_depth) depth: f32,\n";
        let depth = words(shader.outputs * 4..shader.outputs * 4 + 1);
        values.push(format!("clamp({depth}, header().depth_range.x, header().depth_range.y)"));
    }
    if let Some(samples) = variant.coverage_samples {
        checks += &format!(
            "    let covered = u32(saturate({}) * {samples} + 0.5);\n    if covered == 0 {{ discard; }}\n",
            words(3..4)
        );
        if samples > 1 {
            members += "    @builtin(sample_mask) mask: u32,\n";
            values.push("(1u << covered) - 1".into());
        }
    }
    let (declaration, returns, result) = match members.is_empty() {
        true => Default::default(),
        false => (
            format!("\nstruct Pixel {{\n{members}}}\n"),
            " -> Pixel",
            format!("    return Pixel({});\n", values.join(", ")),
        ),
    };
    let varyings = places(&shader.varyings, fields)
        .into_iter()
        .map(|(place, own, _)| format!(", bitcast<{own}>({place})"));
    format!(
        "{declaration}
@fragment fn pixel_main(vertex: Vertex, @builtin(front_facing) is_front_facing: bool){returns} {{
    let at = vertex.position;
    {}pixel_function(at.x, at.y, at.z, 1 / at.w, is_front_facing{});
{checks}{result}}}
",
        if shader.outputs > 0 || shader.writes_depth { "let words = " } else { "" },
        varyings.collect::<String>(),
    )
}

/// A whole module. No binding among the `functions` has the spare one's number.
pub(super) fn for_draws(
    functions: &str,
    spare_binding: u32,
    shader: &Reflection,
    variant: &Variant,
) -> String {
    let fields = fields(&shader.varyings);
    [
        if variant.is_dual_source { "enable dual_source_blending;\n" } else { "" },
        "diagnostic(off, derivative_uniformity);\n",
        functions,
        PRELUDE,
        &vertex_struct(&fields),
        &shade_vertex(&shader.varyings, &fields),
        &vertex_entry(&fields, variant.expansion, spare_binding),
        &pixel_entry(&fields, shader, variant),
    ]
    .concat()
}

pub(super) fn for_dispatches(functions: &str, [width, height, depth]: [u32; 3]) -> String {
    format!(
        "{functions}
@compute @workgroup_size({width}, {height}, {depth})
fn compute_main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) id: vec3u) {{
    compute_function(i32(group.x), i32(group.y), i32(group.z), i32(id.x), i32(id.y), i32(id.z));
}}
"
    )
}
