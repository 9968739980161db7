//! What a pixel function did at one pixel.

use glam::Vec4;

use super::batch::PixelBatch;
use super::bound::BoundShader;
use crate::compiler::{LogEntry, NanSource};
use crate::shader::trace::Translation;

/// A value that a shader gave to [`Pixel::log`](crate::Pixel::log).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Logged {
    /// Its name.
    pub name: String,
    /// Its numbers in order. A boolean is 0 or 1.
    pub values: Vec<f64>,
}

/// What a pixel function did.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Shaded {
    /// Each output. Integers are unsigned, as the nearest floats.
    pub colors: Vec<Vec4>,
    /// Whether it discarded the pixel.
    pub is_discarded: bool,
    /// The depth, if it can set that.
    pub depth: Option<f32>,
    /// What it logged, in order.
    pub logs: Vec<Logged>,
    /// If a colour or the depth is NaN, the operation that first made that, with its file and line.
    pub nan_source: Option<String>,
}

impl PixelBatch {
    /// For one lane of one vector, which a shader that was traced for a history has just shaded.
    pub fn report(&self, shader: &BoundShader<'_>, vector: usize, lane: usize) -> Shaded {
        let interface = &shader.compiled.interface;
        let color = |output: usize| {
            let channels = self.colors(output)[vector].map(|row| row.0[lane]);
            let is_integer = interface.integer_outputs >> output & 1 == 1;
            Vec4::from(channels.map(|bits| if is_integer { bits as f32 } else { f32::from_bits(bits) }))
        };
        let colors = Vec::from_iter((0..interface.outputs).map(color));
        let depth = shader.reflection().writes_depth.then(|| self.depth(vector).float_at(lane));
        let nan = colors.iter().flat_map(Vec4::to_array).chain(depth).find(|number| number.is_nan());
        let is_own = |entry: &&LogEntry| entry.vector == vector && entry.lanes >> lane & 1 == 1;
        Shaded {
            is_discarded: self.discarded[vector] >> lane & 1 == 1,
            logs: shader.logs(self.frame.logs.iter().filter(is_own), lane),
            nan_source: nan.map(|nan| shader.describe(nan)),
            colors,
            depth,
        }
    }
}

impl BoundShader<'_> {
    fn logs<'e>(&self, entries: impl Iterator<Item = &'e LogEntry>, lane: usize) -> Vec<Logged> {
        let (mut logs, words) = (Vec::<Logged>::new(), &self.compiled.logged);
        for LogEntry { number, words: row, .. } in entries {
            let (value, is_integer) = words[*number as usize];
            let number_of = if is_integer { row.int_at(lane).into() } else { row.float_at(lane).into() };
            match logs.last_mut() {
                Some(last) if *number > 0 && words[*number as usize - 1].0 == value => {
                    last.values.push(number_of)
                }
                _ => {
                    let name =
                        self.resources.as_ref().and_then(|resources| resources.logs.get(value as usize));
                    logs.push(Logged { name: name.cloned().unwrap_or_default(), values: vec![number_of] });
                }
            }
        }
        logs
    }

    fn describe(&self, nan: f32) -> String {
        let Some(NanSource { name, span }) =
            NanSource::index_in(nan).and_then(|index| self.compiled.nan_sources.get(index))
        else {
            return "the interpolation of a varying".into();
        };
        let step =
            span.to_range().and_then(|range| range.start.checked_sub(Translation::FIRST_STEP as usize));
        let origin = step.and_then(|step| self.resources.as_ref()?.origins.get(step));
        match (origin, &self.compiled.text) {
            (Some(origin), None) => format!("{} at {}", origin.name.unwrap_or(name), origin.location),
            (Some(origin), Some(_)) => origin.name.unwrap_or(name).into(),
            (None, Some(text)) if span.is_defined() => {
                let place = span.location(&text.source);
                format!(
                    "{name} at {}:{}:{}",
                    text.file.escape_debug(),
                    place.line_number,
                    place.line_position
                )
            }
            _ => name.clone(),
        }
    }
}
