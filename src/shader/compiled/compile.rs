//! Compiles a shader's steps, once for all draws that have them.

use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use super::cache::StepCache;
use crate::compiler::{Backend, NanSource, Program, Signature, Source, blocks_in, lower};
use crate::error::ShaderError;
use crate::shader::trace::{Interface, Layout, Steps, Text, translate};
use crate::simd::{LANES, PIXEL_BATCH};

// The input rows of a pixel function, after the four of its position.
pub(super) const ACTIVE: usize = 4;
pub(super) const FRONT_FACING: usize = 5;
pub(super) const COVERED: usize = 6;
pub(super) const FIRST_VARYING: usize = 8;

// Those of a compute function, after the three of its workgroup's id.
pub(super) const IS_THREAD: usize = 3;
pub(super) const ID_IN_GROUP: usize = 4;

/// Room for naga and the lowering to recurse through the deepest code that is allowed, even unoptimised.
const STACK_BYTES: usize = 64 << 20;

/// What the pipeline needs to know about a shader.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reflection {
    pub varyings: Layout,
    pub reads_position: bool,
    /// Whether it reads which lanes hold pixels, or which of them face front.
    pub reads_lane_masks: bool,
    pub takes_derivatives: bool,
    pub discards: bool,
    pub writes_depth: bool,
    /// Whether the pixel function writes to a buffer or texture.
    pub has_side_effects: bool,
    /// How many colours the pixel function returns.
    pub outputs: usize,
    /// A bit for each of them that is an integer.
    pub integer_outputs: u8,
    /// A bit for each that it leaves out.
    pub skipped_outputs: u8,
    /// The pixel function's work, in rough vector operations.
    pub cost: u32,
}

pub(super) struct Compiled {
    pub interface: Interface,
    /// The vertex function, for its position alone and then for everything.
    pub vertex: Option<[Program; 2]>,
    /// The pixel or compute function. A pixel function's outputs are its colours, then its depth and discarded lanes.
    pub last: Program,
    /// Without derivatives and with them, which depends on a draw's textures too.
    pub reflections: [Reflection; 2],
    pub text: Option<Arc<Text>>,
    /// For each word that is logged, the number of its value and whether it is an integer.
    pub logged: Vec<(u32, bool)>,
    pub nan_sources: Vec<NanSource>,
}

/// Runs `work` with this much more stack than deep code needs, where there are threads.
pub(crate) fn with_large_stack<R: Send>(extra_bytes: usize, work: impl Fn() -> R + Sync) -> R {
    std::thread::scope(|scope| {
        match std::thread::Builder::new().stack_size(STACK_BYTES + extra_bytes).spawn_scoped(scope, &work) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => work(),
        }
    })
}

impl Compiled {
    pub fn of(steps: &Steps, backend: Backend, follows_nans: bool) -> Result<Arc<Self>, ShaderError> {
        type Cache = StepCache<(Backend, bool), Arc<Compiled>>;
        static CACHE: LazyLock<RwLock<Cache>> = LazyLock::new(RwLock::default);
        let key = (backend, follows_nans);
        if let Some(known) = CACHE.read().unwrap_or_else(PoisonError::into_inner).get(&key, steps) {
            return Ok(known);
        }
        let compiled = Arc::new(with_large_stack(0, || Self::new(steps, backend, follows_nans))?);
        CACHE.write().unwrap_or_else(PoisonError::into_inner).insert(key, steps, compiled.clone());
        Ok(compiled)
    }

    fn new(steps: &Steps, backend: Backend, follows_nans: bool) -> Result<Self, ShaderError> {
        let (translation, interface) = (translate(steps, false)?, steps.interface);
        let resources =
            Vec::from_iter(translation.bindings.iter().map(|binding| binding.map(|binding| binding.0)));
        let (module, info) = (&translation.module, &translation.info);
        let (source, mut nan_sources) =
            (Source { module, info, resources: &resources, log: translation.log }, Vec::new());
        let mut lower =
            |signature: Signature| lower(source, &signature, follows_nans.then_some(&mut nan_sources));
        let in_fours = |words: usize| {
            Vec::from_iter(
                (0..words.div_ceil(4))
                    .map(|at| [0, 1, 2, 3].map(|row| Some(at * 4 + row).filter(|&word| word < words))),
            )
        };
        let (varyings, writes_depth) = (interface.varyings.words, translation.writes_depth);
        let (vertex, last, discards) = if let [vertex, pixel] = translation.functions[..] {
            let outputs = in_fours(4 + varyings);
            let code = lower(Signature {
                function: vertex,
                inputs: vec![0, 1],
                active: None,
                writing: None,
                outputs,
            })?;
            let mut position = code.clone();
            position.outputs.truncate(1);
            let vertex = [position, code].map(|code| Program::new(code, 1, PIXEL_BATCH, backend));
            if vertex[1].has_side_effects {
                return Err(ShaderError::VertexWrites);
            }

            let (colors, discards) = (interface.outputs * 4, discards(module, pixel));
            let mut outputs = in_fours(colors);
            if writes_depth || discards {
                outputs.push([
                    writes_depth.then_some(colors),
                    discards.then_some(colors + usize::from(writes_depth)),
                    None,
                    None,
                ]);
            }
            let inputs =
                (0..4).chain([FRONT_FACING]).chain(FIRST_VARYING..FIRST_VARYING + varyings).collect();
            let code = lower(Signature {
                function: pixel,
                inputs,
                active: Some(ACTIVE),
                writing: Some(COVERED),
                outputs,
            })?;
            (
                Some(vertex),
                Program::new(code, (FIRST_VARYING + varyings).div_ceil(4), PIXEL_BATCH, backend),
                discards,
            )
        } else {
            let (function, inputs) =
                (translation.functions[0], (0..3).chain(ID_IN_GROUP..ID_IN_GROUP + 3).collect());
            let code = lower(Signature {
                function,
                inputs,
                active: Some(IS_THREAD),
                writing: Some(IS_THREAD),
                outputs: Vec::new(),
            })?;
            let threads = interface.workgroup_size.iter().product::<u32>() as usize;
            (None, Program::new(code, 2, threads.div_ceil(LANES).max(PIXEL_BATCH), backend), false)
        };
        let reflections = [false, true].map(|takes_derivatives| Reflection {
            varyings: interface.varyings,
            reads_position: last.reads_input[..ACTIVE].contains(&true),
            reads_lane_masks: last.reads_input[ACTIVE..FIRST_VARYING].contains(&true),
            takes_derivatives,
            discards,
            writes_depth,
            has_side_effects: last.has_side_effects,
            outputs: interface.outputs,
            integer_outputs: interface.integer_outputs,
            skipped_outputs: interface.skipped_outputs,
            cost: last.cost,
        });
        let (text, logged) = (steps.text.clone(), translation.logged);
        Ok(Self { interface, vertex, last, reflections, text, logged, nan_sources })
    }
}

/// Whether a function, or any that it calls, has a discard.
fn discards(module: &naga::Module, function: naga::Handle<naga::Function>) -> bool {
    fn in_block(block: &naga::Block, functions: &[bool]) -> bool {
        block.iter().any(|statement| match statement {
            naga::Statement::Kill => true,
            naga::Statement::Call { function, .. } => functions[function.index()],
            _ => blocks_in(statement).into_iter().any(|block| in_block(block, functions)),
        })
    }
    // A function comes after those that it calls.
    let mut functions = Vec::new();
    for (_, function) in module.functions.iter() {
        functions.push(in_block(&function.body, &functions));
    }
    functions[function.index()]
}
