//! Each step of a tape as a WGSL statement.

use super::Field;
use crate::Dimension;
use crate::shader::trace::{Action, NONE, SampleType, Step};
use crate::shader::{Kind, Op};
use crate::texture::LodMode;

/// The bodies of the vertex and the pixel function, without the steps that nothing needs.
pub(super) fn of(steps: &[Step], fields: &[Field]) -> [String; 2] {
    let mut is_needed: Vec<bool> = steps.iter().map(|step| has_effect(step.action)).collect();
    for (index, step) in steps.iter().enumerate().rev() {
        for &operand in step.operands.iter().filter(|&&operand| operand != NONE) {
            is_needed[operand as usize] |= is_needed[index];
        }
    }
    let (mut bodies, mut stage, mut depth) = ([String::new(), String::new()], 0, 1);
    for (index, step) in steps.iter().enumerate().filter(|(index, _)| is_needed[*index]) {
        if step.action == Action::Rasterize {
            stage = 1;
            continue;
        }
        depth -= usize::from(step.action == Action::EndLoop);
        let text = text(step, fields);
        let statement = match step.action {
            Action::Variable => format!("var v{index} = {text};"),
            // A pixel that has finished must stay for its neighbours' derivatives.
            Action::BreakUnless if loop_takes_derivatives(steps, index) => {
                let goes_on = format!("f32(v{})", step.operands[0]);
                format!(
                    "{{ let row = {goes_on} + abs(dpdxFine({goes_on})); if row + abs(dpdyFine(row)) == 0 {{ break; }} }}"
                )
            }
            action if has_effect(action) => text,
            _ => format!("let v{index} = {text};"),
        };
        bodies[stage] += &format!("{}{statement}\n", "    ".repeat(depth));
        depth += usize::from(step.action == Action::Loop);
    }
    bodies
}

/// Whether the loop around a step, or one within that, does.
fn loop_takes_derivatives(steps: &[Step], inside: usize) -> bool {
    let any_within = |steps: &mut dyn Iterator<Item = &Step>, enters: Action, leaves: Action| {
        let mut depth = 0;
        let is_inside = |step: &&Step| {
            depth += i32::from(step.action == enters) - i32::from(step.action == leaves);
            depth >= 0
        };
        steps.take_while(is_inside).any(|step| step.action.takes_derivatives())
    };
    any_within(&mut steps[inside..].iter(), Action::Loop, Action::EndLoop)
        || any_within(&mut steps[..inside].iter().rev(), Action::EndLoop, Action::Loop)
}

fn has_effect(action: Action) -> bool {
    use Action::*;
    matches!(
        action,
        Set | Loop
            | BreakUnless
            | EndLoop
            | Discard
            | SetDepth
            | SetPosition(_)
            | SetVarying(_)
            | Rasterize
            | SetColor { .. }
    )
}

/// An expression or, for a step with an effect, a statement.
fn text(step: &Step, fields: &[Field]) -> String {
    let [a, b, c] = &step.operands.map(|node| format!("v{node}"));
    let axis = |index: u8| ['x', 'y', 'z', 'w'][usize::from(index) % 4];
    let varying = |word: u8| {
        let mut places = fields.iter().enumerate().flat_map(|(at, field)| {
            (0..).zip(&field.words).map(move |(index, word)| (at, field, index, *word))
        });
        let (at, field, index, _) =
            places.find(|place| place.3 == usize::from(word)).expect("each word has a field");
        (format!("vertex.field{at}.{}", axis(index)), field.is_flat)
    };
    match step.action {
        Action::Constant(kind, slot) => {
            let word = format!("constants.words[{}].{}", slot / 4, axis((slot % 4) as u8));
            match kind {
                Kind::F => format!("bitcast<f32>({word})"),
                Kind::I => format!("bitcast<i32>({word})"),
                Kind::M => format!("{word} != 0"),
            }
        }
        Action::Apply(op) => operation(op, a, b, c),
        Action::VertexId => "id".into(),
        Action::InstanceId => "instance".into(),
        Action::Position(3) => "1 / vertex.position.w".into(),
        Action::Position(index) => format!("vertex.position.{}", axis(index)),
        Action::IsFrontFacing => "is_front_facing".into(),
        Action::Varying(word) => match varying(word) {
            (place, true) => place,
            (place, false) => format!("bitcast<i32>({place})"),
        },
        Action::Read { buffer, stride, word } => {
            format!("buffer{buffer}[u32({a} + {b} * {stride}) + {word}]")
        }
        Action::Vector => format!("vec3({a}, {b}, {c})"),
        Action::Extend => format!("vec4({a}, {b})"),
        Action::Channel(index) => format!("{a}.{}", axis(index)),
        Action::Sample { texture, sampler, lod_mode, gathers, offset: [u, v, w] } => {
            let start =
                format!("texture{}, sampler{sampler}, {}", texture.number, coordinates(a, texture.dimension));
            let part =
                if matches!(texture.dimension, Dimension::Flat | Dimension::Array) { ".xy" } else { "" };
            let end = match texture.dimension {
                _ if [u, v, w] == [0; 3] => String::new(),
                Dimension::Volume => format!(", vec3({u}, {v}, {w})"),
                _ => format!(", vec2({u}, {v})"),
            };
            match (gathers, texture.sample_type == SampleType::Compared, lod_mode) {
                (Some(_), true, _) => format!("textureGatherCompare({start}, {b}{end})"),
                (Some(channel), ..) => format!("textureGather({channel}, {start}{end})"),
                (_, true, _) => format!("vec4(textureSampleCompareLevel({start}, {b}{end}))"),
                (.., LodMode::Implicit) => format!("textureSample({start}{end})"),
                (.., LodMode::Bias) => format!("textureSampleBias({start}, {b}{end})"),
                (.., LodMode::Level) => format!("textureSampleLevel({start}, {b}{end})"),
                (.., LodMode::Gradient) => format!("textureSampleGrad({start}, {b}{part}, {c}{part}{end})"),
            }
        }
        Action::Load(texture) => format!(
            "bitcast<vec4f>(textureLoad(texture{}, {}, {b}))",
            texture.number,
            coordinates(a, texture.dimension)
        ),
        Action::Variable | Action::Get => a.clone(),
        Action::Set => format!("{a} = {b};"),
        Action::Loop => "loop {".into(),
        Action::BreakUnless => format!("if !{a} {{ break; }}"),
        Action::EndLoop => "}".into(),
        Action::Discard => format!("discarded |= {a};"),
        Action::SetDepth => format!("depth = select(depth, {b}, {a});"),
        Action::SetPosition(index) => format!("vertex.position.{} = {a};", axis(index)),
        Action::SetVarying(word) => match varying(word) {
            (place, true) => format!("{place} = {a};"),
            (place, false) => format!("{place} = bitcast<f32>({a});"),
        },
        Action::SetColor { target, channel } => format!("colors[{target}].{} = {a};", axis(channel)),
        Action::Rasterize => String::new(),
    }
}

fn coordinates(vector: &str, dimension: Dimension) -> String {
    match dimension {
        Dimension::Flat => format!("{vector}.xy"),
        Dimension::Array => format!("{vector}.xy, i32({vector}.z)"),
        Dimension::Volume | Dimension::Cube => vector.into(),
        Dimension::CubeArray => format!("{vector}.xyz, i32({vector}.w)"),
    }
}

fn operation(op: Op, a: &str, b: &str, c: &str) -> String {
    let (infix, call) = (|sign: &str| format!("{a} {sign} {b}"), |name: &str| format!("{name}({a})"));
    // WGSL may assume that no float is NaN, so only its bits can tell.
    let is_nan = format!("(bitcast<u32>({a}) & 0x7fffffff) > 0x7f800000");
    match op {
        Op::add | Op::int_add => infix("+"),
        Op::sub | Op::int_sub => infix("-"),
        Op::mul | Op::int_mul => infix("*"),
        Op::div => infix("/"),
        Op::lt | Op::int_lt => infix("<"),
        Op::le => infix("<="),
        Op::eq | Op::int_eq => infix("=="),
        Op::int_and | Op::and => infix("&"),
        Op::int_or | Op::or => infix("|"),
        Op::int_xor => infix("^"),
        Op::xor => infix("!="),
        Op::min => format!("select({b}, {a}, {a} < {b})"),
        Op::max => format!("select({b}, {a}, {b} < {a})"),
        Op::int_min => format!("min({a}, {b})"),
        Op::int_max => format!("max({a}, {b})"),
        Op::select | Op::int_select => format!("select({c}, {b}, {a})"),
        Op::neg => format!("-{a}"),
        Op::not => format!("!{a}"),
        Op::abs => call("abs"),
        Op::sqrt => call("sqrt"),
        Op::floor => call("floor"),
        Op::ceil => call("ceil"),
        Op::trunc => call("trunc"),
        Op::round => call("round"),
        Op::ddx => call("dpdxCoarse"),
        Op::ddy => call("dpdyCoarse"),
        Op::ddx_fine => call("dpdxFine"),
        Op::ddy_fine => call("dpdyFine"),
        Op::to_float => call("f32"),
        Op::to_bits => call("bitcast<i32>"),
        Op::from_bits => call("bitcast<f32>"),
        // WGSL stops at the greatest float that fits.
        Op::to_int => format!("select(select(i32({a}), 0x7fffffff, {a} >= 2147483648.0), 0, {is_nan})"),
        Op::canonical => format!("bitcast<f32>(select(bitcast<u32>({a}), 0x7fc00000, {is_nan}))"),
        Op::int_div => format!("select({a} / {b}, -1, {b} == 0)"),
        Op::shl => format!("{a} << u32({b} & 31)"),
        Op::shr => format!("{a} >> u32({b} & 31)"),
        Op::shr_unsigned => format!("i32(u32({a}) >> u32({b} & 31))"),
    }
}
