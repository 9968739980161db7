//! Parses and validates a text.

use std::io::Read;
use std::num::NonZero;
use std::path::Path;
use std::sync::Arc;

use naga::back::pipeline_constants::process_overrides;
use naga::proc::IndexableLength;
use naga::valid::{ValidationFlags, Validator};
use naga::{ArraySize, ResourceBinding, ShaderStage, Span, Type, TypeInner};

use super::interface::EntryPoint;
use super::limits::{MAX_BYTES, check_text, check_types};
use crate::error::{Result, ShaderError};
use crate::shader::trace::{Text, Translation};
use crate::shader::with_large_stack;

/// naga's stack grows with a chain of declarations, by no more than this for each byte of them.
const STACK_PER_BYTE: usize = 256;

/// A valid WGSL text. Its clones are the same module, and share the code that is compiled from it.
#[derive(Clone, Debug)]
pub struct Module {
    pub(super) text: Arc<Text>,
    pub(super) entry_points: Arc<[EntryPoint]>,
    /// Those of the global variables, as they are written.
    pub(super) names: Arc<[String]>,
}

/// A message that quotes the text, with nothing in it that a terminal would obey.
fn invalid(file: &str, message: &str) -> ShaderError {
    let is_hidden = |letter: char| {
        letter.is_control() && letter != '\n'
            || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    ShaderError::Invalid(
        format!("{file}: {}", message.trim().trim_start_matches("error: ")).replace(is_hidden, "\u{fffd}"),
    )
}

impl Module {
    /// Reads a file, which may have a byte-order mark.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let (file, mut bytes) = (path.as_ref().display().to_string(), Vec::new());
        // UTF-16 takes two bytes for each of the text's.
        let read = std::fs::File::open(path)
            .and_then(|file| file.take(2 * MAX_BYTES as u64 + 4).read_to_end(&mut bytes));
        read.map_err(|cause| ShaderError::Unreadable { file: file.clone(), cause: cause.to_string() })?;
        Self::parse(&encoding_rs::UTF_8.decode(&bytes).0, &file)
    }

    /// Parses a text. Errors and pixel histories call it `file`.
    pub fn parse(source: &str, file: &str) -> Result<Self> {
        Self::parse_with_overrides(source, file, &[])
    }

    /// The same, with values for its `override` declarations: by name, or by number if they have an `@id`.
    pub fn parse_with_overrides(source: &str, file: &str, overrides: &[(&str, f64)]) -> Result<Self> {
        let source = source.strip_prefix('\u{feff}').unwrap_or(source);
        check_text(source)?;
        Ok(with_large_stack(source.len() * STACK_PER_BYTE, || Self::new(source, file, overrides))?)
    }

    fn new(source: &str, file: &str, overrides: &[(&str, f64)]) -> Result<Self, ShaderError> {
        let module = naga::front::wgsl::parse_str(source)
            .map_err(|error| invalid(file, &error.emit_to_string_with_path(source, file)))?;
        check_types(&module)?;
        let info = Validator::new(ValidationFlags::all(), Translation::CAPABILITIES)
            .validate(&module)
            .map_err(|error| invalid(file, &error.emit_to_string_with_path(source, file)))?;
        let values = overrides.iter().map(|&(name, value)| (name.into(), value)).collect();
        let (module, info) = process_overrides(&module, &info, None, &values)
            .map_err(|error| invalid(file, &error.to_string()))?;
        let entry_points = module.entry_points.iter().enumerate().map(|(index, entry)| {
            EntryPoint::new(&module, entry, info.get_entry_point(index), module.functions.len() + index)
        });
        let names = module.global_variables.iter().map(|(_, global)| global.name.clone().unwrap_or_default());
        Ok(Self {
            entry_points: entry_points.collect(),
            names: names.collect(),
            text: Arc::new(Text {
                module: into_library(module.into_owned()),
                file: file.into(),
                source: source.into(),
            }),
        })
    }

    /// The index of an entry point.
    pub(super) fn entry_point(&self, stage: ShaderStage, what: &'static str, name: &str) -> Result<usize> {
        let of_stage = || self.entry_points.iter().enumerate().filter(|(_, entry)| entry.stage == stage);
        let (index, entry) =
            of_stage().find(|(_, entry)| entry.name == name).ok_or_else(|| ShaderError::NoSuchName {
                what,
                name: name.into(),
                known: of_stage().map(|(_, entry)| entry.name.clone()).collect(),
            })?;
        entry.check()?;
        Ok(index)
    }
}

/// Makes the entry points plain functions, numbers the bindings by variable, and keeps every name out of the way of
/// the code that will call it.
fn into_library(mut module: naga::Module) -> naga::Module {
    let rename = |name: &mut Option<String>| name.iter_mut().for_each(|name| name.insert_str(0, "user_"));
    for mut entry in std::mem::take(&mut module.entry_points) {
        entry.function.arguments.iter_mut().for_each(|argument| argument.binding = None);
        entry.function.result.iter_mut().for_each(|result| result.binding = None);
        module.functions.append(entry.function, Span::UNDEFINED);
    }
    module.functions.iter_mut().for_each(|(_, function)| rename(&mut function.name));
    module.constants.iter_mut().for_each(|(_, constant)| rename(&mut constant.name));
    module.overrides.iter_mut().for_each(|(_, constant)| rename(&mut constant.name));
    for (handle, global) in module.global_variables.iter_mut() {
        rename(&mut global.name);
        global.binding = global.binding.map(|_| ResourceBinding { group: 0, binding: handle.index() as u32 });
    }
    let is_predeclared =
        |handle| module.special_types.predeclared_types.values().any(|&special| special == handle);
    let own_types = module.types.iter().filter(|&(handle, ty)| {
        ty.name.is_some() && !is_predeclared(handle)
            || matches!(ty.inner, TypeInner::Array { size: ArraySize::Pending(_), .. })
    });
    for (handle, Type { mut inner, .. }) in Vec::from_iter(own_types.map(|(handle, ty)| (handle, ty.clone())))
    {
        if let TypeInner::Struct { members, .. } = &mut inner {
            members.iter_mut().for_each(|member| member.binding = None);
        }
        // The length that an override gave, which naga would write as the override's name.
        if let TypeInner::Array { size, .. } = &mut inner
            && let Ok(IndexableLength::Known(length)) = size.resolve(module.to_ctx())
        {
            *size = NonZero::new(length).map_or(*size, ArraySize::Constant);
        }
        // No identifier has a space, so this is no other type's name.
        module.types.replace(handle, Type { name: Some(format!("user type {}", handle.index())), inner });
    }
    module
}
