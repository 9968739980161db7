//! What an entry point takes, gives and uses.

use naga::valid::FunctionInfo;
use naga::{Binding, BuiltIn, GlobalVariable, Handle, Module, ScalarKind, ShaderStage, Type, TypeInner};

use crate::error::ShaderError;

/// An input or output of a stage.
#[derive(Debug)]
pub(super) struct Port {
    pub name: String,
    pub binding: Binding,
    pub kind: ScalarKind,
    /// Its first word, and how many it has.
    pub words: std::ops::Range<usize>,
}

#[derive(Debug)]
pub(super) struct EntryPoint {
    pub name: String,
    pub stage: ShaderStage,
    /// The index of the plain function that it has become.
    pub function: u32,
    pub workgroup_size: [u32; 3],
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    /// The resources that it uses.
    pub globals: Vec<Handle<GlobalVariable>>,
    /// The textures that it samples, each with a sampler.
    #[cfg(feature = "gpu")]
    pub samples: Vec<[Handle<GlobalVariable>; 2]>,
}

impl Port {
    pub fn location(&self) -> Option<u32> {
        if let Binding::Location { location, .. } = self.binding { Some(location) } else { None }
    }

    pub fn is_integer(&self) -> bool {
        self.kind != ScalarKind::Float
    }

    /// As an error names it.
    pub fn describe(&self) -> String {
        describe_numbers(self.words.len(), self.is_integer())
    }
}

pub(super) fn describe_numbers(count: usize, are_integers: bool) -> String {
    format!("{count} {}{}", if are_integers { "integer" } else { "float" }, if count == 1 { "" } else { "s" })
}

fn add_ports(
    module: &Module,
    name: Option<&str>,
    ty: Handle<Type>,
    binding: Option<&Binding>,
    ports: &mut Vec<Port>,
) {
    let inner = &module.types[ty].inner;
    if let TypeInner::Struct { members, .. } = inner {
        return members.iter().for_each(|member| {
            add_ports(module, member.name.as_deref(), member.ty, member.binding.as_ref(), ports)
        });
    }
    let start = ports.last().map_or(0, |port| port.words.end);
    ports.extend(binding.map(|binding| Port {
        name: name.unwrap_or_default().into(),
        binding: binding.clone(),
        kind: inner.scalar_kind().unwrap_or(ScalarKind::Float),
        words: start..start + inner.components().unwrap_or(1) as usize,
    }));
}

impl EntryPoint {
    pub fn new(module: &Module, entry: &naga::EntryPoint, info: &FunctionInfo, function: usize) -> Self {
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for argument in &entry.function.arguments {
            add_ports(module, argument.name.as_deref(), argument.ty, argument.binding.as_ref(), &mut inputs);
        }
        if let Some(result) = &entry.function.result {
            add_ports(module, None, result.ty, result.binding.as_ref(), &mut outputs);
        }
        let globals = module
            .global_variables
            .iter()
            .filter(|&(handle, global)| global.binding.is_some() && !info[handle].is_empty());
        Self {
            name: entry.name.clone(),
            stage: entry.stage,
            function: function as u32,
            workgroup_size: entry.workgroup_size,
            inputs,
            outputs,
            globals: globals.map(|(handle, _)| handle).collect(),
            #[cfg(feature = "gpu")]
            samples: info.sampling_set.iter().map(|pair| [pair.image, pair.sampler]).collect(),
        }
    }

    /// Refuses what the pipeline has no value for.
    pub fn check(&self) -> Result<(), ShaderError> {
        use BuiltIn::*;
        self.inputs.iter().chain(&self.outputs).try_for_each(|port| match port.binding {
            Binding::Location { location: 8.., .. }
                if self.stage == ShaderStage::Fragment && !self.takes(port) =>
            {
                Err(ShaderError::TooLarge { what: "colour targets", most: crate::MAX_TARGETS })
            }
            Binding::Location { .. }
            | Binding::BuiltIn(
                Position { .. } | VertexIndex | InstanceIndex | ClipDistances | FrontFacing | FragDepth,
            )
            | Binding::BuiltIn(
                GlobalInvocationId | LocalInvocationId | LocalInvocationIndex | WorkGroupId | NumWorkGroups,
            ) => Ok(()),
            Binding::BuiltIn(other) => Err(ShaderError::Unsupported(format!("the built-in value {other:?}"))),
        })
    }

    fn takes(&self, port: &Port) -> bool {
        self.inputs.iter().any(|input| std::ptr::eq(input, port))
    }

    pub fn output_at(&self, location: u32) -> Option<&Port> {
        self.outputs.iter().find(|port| port.location() == Some(location))
    }

    /// Checks that a vertex stage gives all that this fragment stage takes.
    pub fn check_link(&self, vertex: &Self) -> Result<(), ShaderError> {
        for (input, location) in self.inputs.iter().filter_map(|input| Some((input, input.location()?))) {
            let output = vertex.output_at(location);
            if output
                .is_none_or(|output| (output.kind, output.words.len()) != (input.kind, input.words.len()))
            {
                let found = output
                    .map_or("nothing".into(), |output| format!("{} as {:?}", output.describe(), output.name));
                let found = format!("{found} by {:?}, at location {location}", vertex.name);
                return Err(ShaderError::Binding {
                    name: input.name.clone(),
                    expected: input.describe(),
                    found,
                });
            }
        }
        Ok(())
    }
}
