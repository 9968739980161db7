//! Random programs that use all of WGSL's control flow and kinds of variable. Each comes with closures that do the same
//! for one thread at a time, which share nothing with the compiler.

use std::rc::Rc;

use rastrum::prelude::*;
use rastrum::wgsl::Module;

pub const THREADS: usize = 70;
/// The words that each thread may write.
const WORDS: usize = 8;
const TABLE: [u32; 11] = [3, 141, 59, 26, 535, 89, 79, 323, 84, 62, 643];
/// Each array's name and length. The last two are no function's own.
const ARRAYS: [(&str, usize); 7] = [
    ("plain", 4),
    ("small", 5),
    ("large", 50),
    ("pair.second", 3),
    ("grid", 6),
    ("own", 2),
    ("results", WORDS),
];

#[derive(Clone, Default)]
struct State {
    id: u32,
    uniforms: [u32; 4],
    /// Those of the loops around a statement, and the function's argument before them.
    counters: Vec<u32>,
    arrays: [Vec<u32>; 7],
    /// What the function's pointer points to.
    lent: u32,
}

enum Flow {
    Next,
    Break,
    Continue,
    Return(u32),
}

type Function = Rc<dyn Fn(&mut State) -> Flow>;

/// Some text, and what it does.
type Code<T> = (String, Rc<dyn Fn(&mut State) -> T>);

fn code<T>(text: impl Into<String>, run: impl Fn(&mut State) -> T + 'static) -> Code<T> {
    (text.into(), Rc::new(run))
}

#[derive(Clone, Copy, Default)]
struct Place {
    depth: u32,
    loops: usize,
    can_break: bool,
}

pub struct Generator<'a> {
    /// Its choices. When they run out, it chooses the simplest.
    choices: &'a mut dyn Iterator<Item = u8>,
    functions: Vec<Function>,
}

fn call(body: &dyn Fn(&mut State) -> Flow, state: &mut State, argument: u32) -> u32 {
    let outer = (std::mem::replace(&mut state.counters, vec![argument]), state.arrays[..5].to_vec());
    state.arrays[..5].iter_mut().for_each(|array| array.fill(0));
    let Flow::Return(result) = body(state) else { unreachable!("a function ends in a return") };
    state.counters = outer.0;
    state.arrays[..5].clone_from_slice(&outer.1);
    result
}

impl Generator<'_> {
    fn below(&mut self, count: usize) -> usize {
        usize::from(self.choices.next().unwrap_or(0)) % count
    }

    /// An element of an array: the array's number, and the index.
    fn element(&mut self, place: Place, depth: u32) -> (usize, Code<usize>) {
        let array = if self.below(2) == 0 { 0 } else { self.below(ARRAYS.len()) };
        let ((name, length), fixed) = (ARRAYS[array], self.below(ARRAYS[array].1));
        let (index, run) = match array == 0 || self.below(3) == 0 {
            true => code(format!("{fixed}u"), move |_| fixed as u32),
            false => self.expression(place, depth),
        };
        let text = match name {
            "plain" => format!("plain{fixed}"),
            "grid" => format!("grid[{index} % 6u / 2u][{index} % 2u]"),
            "results" => format!("results[id * {WORDS}u + {index} % {WORDS}u]"),
            _ => format!("{name}[{index} % {length}u]"),
        };
        (array, code(text, move |state| run(state) as usize % length))
    }

    fn expression(&mut self, place: Place, depth: u32) -> Code<u32> {
        let choice = self.below(if depth == 0 { 4 } else { 12 });
        if choice < 4 {
            let (counter, axis) = (self.below(place.loops + 1), self.below(4));
            return match choice {
                0 => code(format!("counter{counter}"), move |state| state.counters[counter]),
                1 => code(format!("uniforms[{axis}]"), move |state| state.uniforms[axis]),
                2 => code("id", |state| state.id),
                _ => code("(*lent)", |state| state.lent),
            };
        }
        if choice < 7 {
            let (array, (text, index)) = self.element(place, depth - 1);
            return code(text, move |state| {
                let index = index(state);
                state.arrays[array][index]
            });
        }
        let (left, a) = self.expression(place, depth - 1);
        let literal = self.below(256) as u32 * [1, 77_777][self.below(2)] + 1;
        let (right, b) = match self.below(3) {
            0 => code(format!("{literal}u"), move |_| literal),
            _ => self.expression(place, depth - 1),
        };
        type Operation = fn(u32, u32) -> u32;
        let operations: [(&str, Operation); 14] = [
            ("($ + #)", u32::wrapping_add),
            ("($ - #)", u32::wrapping_sub),
            ("($ * #)", u32::wrapping_mul),
            ("($ / #)", |a, b| a.checked_div(b).unwrap_or(a)),
            ("($ % #)", |a, b| a.checked_rem(b).unwrap_or(0)),
            ("($ ^ #)", |a, b| a ^ b),
            ("($ << (# & 31u))", u32::wrapping_shl),
            ("($ >> (# & 31u))", u32::wrapping_shr),
            ("max($, #)", u32::max),
            ("u32(i32($) / -i32(# & 0x7fffffffu))", |a, b| {
                (a as i32).checked_div(-(b as i32 & i32::MAX)).map_or(a, |result| result as u32)
            }),
            ("(firstLeadingBit($) + countOneBits(#))", |a, b| {
                a.checked_ilog2().unwrap_or(u32::MAX).wrapping_add(b.count_ones())
            }),
            ("(TABLE[$ % 11u] + #)", |a, b| TABLE[a as usize % 11].wrapping_add(b)),
            ("u32(f32($ & 1023u) * f32(# & 255u) * 0.25)", |a, b| (a & 1023) * (b & 255) / 4),
            ("vec3($, 7u, #).zyx[$ % 3u]", |a, b| [b, 7, a][a as usize % 3]),
        ];
        let (pattern, run) = operations[self.below(operations.len())];
        code(pattern.replace('$', &left).replace('#', &right), move |state| run(a(state), b(state)))
    }

    fn condition(&mut self, place: Place) -> Code<bool> {
        let ((left, a), (right, b)) = (self.expression(place, 1), self.expression(place, 1));
        match self.below(4) {
            0 => code(format!("({left} < {right})"), move |state| a(state) < b(state)),
            1 => code(format!("({left} % 3u == 0u)"), move |state| a(state) % 3 == 0),
            2 => code(format!("({left} % 2u == 0u && {right} % 5u != 1u)"), move |state| {
                a(state) % 2 == 0 && b(state) % 5 != 1
            }),
            _ => code(format!("({left} % 7u == 1u || i32({right}) <= 2)"), move |state| {
                a(state) % 7 == 1 || b(state) as i32 <= 2
            }),
        }
    }

    fn block(&mut self, place: Place) -> Code<Flow> {
        let inner = Place { depth: place.depth + 1, ..place };
        let count = self.below(4) + if place.depth == 0 { 4 } else { 0 };
        let mut statements = Vec::from_iter((0..count).map(|_| self.statement(inner)));
        match self.below(if place.depth == 0 { 1 } else { 9 }) {
            1 | 2 if place.can_break => statements.push(code("break;", |_| Flow::Break)),
            3 if place.loops > 0 => statements.push(code("continue;", |_| Flow::Continue)),
            4 => {
                let (text, value) = self.expression(place, 2);
                statements.push(code(format!("return {text};"), move |state| Flow::Return(value(state))));
            }
            _ => {}
        }
        let text =
            format!("{{\n{}}}", String::from_iter(statements.iter().map(|(text, _)| format!("{text}\n"))));
        code(text, move |state| {
            statements
                .iter()
                .map(|(_, run)| run(state))
                .find(|flow| !matches!(flow, Flow::Next))
                .unwrap_or(Flow::Next)
        })
    }

    fn statement(&mut self, place: Place) -> Code<Flow> {
        let (text, value) = self.expression(place, 2);
        match self.below(if place.depth > 3 { 4 } else { 10 }) {
            3 if !self.functions.is_empty() => {
                let (index, [to, lent]) = (self.below(self.functions.len()), [self.below(4), self.below(4)]);
                let body = self.functions[index].clone();
                code(format!("plain{to} = function{index}({text}, &plain{lent});"), move |state| {
                    let (argument, own) = (value(state), state.lent);
                    state.lent = state.arrays[0][lent];
                    let result = call(&*body, state, argument);
                    state.arrays[0][lent] = std::mem::replace(&mut state.lent, own);
                    state.arrays[0][to] = result;
                    Flow::Next
                })
            }
            2 => code(format!("*lent += {text};"), move |state| {
                state.lent = value(state).wrapping_add(state.lent);
                Flow::Next
            }),
            ..4 => {
                let (array, (target, index)) = self.element(place, 1);
                code(format!("{target} = {text};"), move |state| {
                    let (index, value) = (index(state), value(state));
                    state.arrays[array][index] = value;
                    Flow::Next
                })
            }
            4..7 => {
                let ((condition, holds), (first, then), (second, otherwise)) =
                    (self.condition(place), self.block(place), self.block(place));
                code(format!("if {condition} {first} else {second}"), move |state| {
                    if holds(state) { then(state) } else { otherwise(state) }
                })
            }
            7 => {
                let [a, b, c] = [(); 3].map(|()| self.block(Place { can_break: true, ..place }));
                code(
                    format!("switch {text} % 5u {{ case 0u, 3u {} default {} case 1u {} }}", a.0, b.0, c.0),
                    move |state| {
                        let flow = [&a, &c, &b, &a, &b][value(state) as usize % 5].1(state);
                        if let Flow::Break = flow { Flow::Next } else { flow }
                    },
                )
            }
            choice => self.repetition(place, (text, value), choice == 8),
        }
    }

    /// A `for`, or else a `loop` that runs at least once.
    fn repetition(&mut self, place: Place, (count, rounds): Code<u32>, tests_first: bool) -> Code<Flow> {
        let loops = place.loops + 1;
        let ((body, run), counter) =
            (self.block(Place { loops, can_break: true, ..place }), format!("counter{loops}"));
        let text = match tests_first {
            true => format!("for (; {counter} < rounds; {counter}++) {body}"),
            false => format!("loop {{ {body} continuing {{ {counter}++; break if {counter} >= rounds; }} }}"),
        };
        code(format!("{{ let rounds = {count} % 4u; var {counter} = 0u; {text} }}"), move |state| {
            for round in 0..(rounds(state) % 4).max(u32::from(!tests_first)) {
                state.counters.resize(loops, 0);
                state.counters.push(round);
                match run(state) {
                    Flow::Break => break,
                    Flow::Return(value) => return Flow::Return(value),
                    _ => {}
                }
            }
            Flow::Next
        })
    }

    fn function(&mut self) -> String {
        let ((body, run), (result, value)) =
            (self.block(Place::default()), self.expression(Place::default(), 3));
        self.functions.push(Rc::new(move |state| match run(state) {
            Flow::Next => {
                Flow::Return(state.arrays[0].iter().fold(value(&mut state.clone()), |all, word| all ^ word))
            }
            flow => flow,
        }));
        format!(
            "fn function{}(counter0: u32, lent: ptr<function, u32>) -> u32 {{
            var plain0 = 0u; var plain1 = 0u; var plain2 = 0u; var plain3 = 0u;
            var small: array<u32, 5>; var large: array<u32, 50>; var pair: Pair; var grid: array<vec2u, 3>;
            {body}
            return {result} ^ plain0 ^ plain1 ^ plain2 ^ plain3;\n}}\n",
            self.functions.len() - 1,
        )
    }
}

/// Runs the program that some choices give on each device, and checks what it writes.
pub fn check_program(choices: &mut dyn Iterator<Item = u8>, devices: &[Device]) {
    let mut generator = Generator { choices, functions: Vec::new() };
    let uniforms = [(); 4].map(|()| generator.below(256) as u32);
    let functions = String::from_iter((0..3).map(|_| generator.function()));
    let text = format!(
        "struct Pair {{ first: f32, second: vec3u }}
        const TABLE = array<u32, 11>({});
        @group(0) @binding(0) var<uniform> uniforms: vec4u;
        @group(0) @binding(1) var<storage, read_write> results: array<u32>;
        var<private> own: array<u32, 2>;
        var<private> id: u32;
        {functions}
        @compute @workgroup_size(35) fn main(@builtin(global_invocation_id) thread: vec3u) {{
            id = thread.x;
            var lent = uniforms.x;
            let result = function2(id, &lent);
            results[id * {WORDS}u] ^= result + lent + own[0] + own[1];
        }}",
        TABLE.map(|number| number.to_string()).join(", "),
    );
    let expected = (0..THREADS as u32).flat_map(|id| {
        let arrays = ARRAYS.map(|(_, length)| vec![0; length]);
        let mut state = State { id, uniforms, arrays, lent: uniforms[0], ..State::default() };
        let result = call(&*generator.functions[2], &mut state, id);
        let [.., own, mut results] = state.arrays;
        results[0] ^= result.wrapping_add(state.lent).wrapping_add(own[0]).wrapping_add(own[1]);
        results
    });
    let (expected, module) = (
        Vec::from_iter(expected),
        Module::parse(&text, "random.wgsl").unwrap_or_else(|error| panic!("{error}")),
    );
    for (index, device) in devices.iter().enumerate() {
        let mut results = vec![0u32; THREADS * WORDS];
        let shader = module.compute("main").unwrap().uniform("uniforms", &uniforms).unwrap();
        let mut pass = device.compute_pass();
        match pass.dispatch(shader.storage("results", RwBuffer::new(&mut results)).unwrap(), [2, 1, 1]) {
            Err(rastrum::Error::Shader(rastrum::ShaderError::TooLarge { .. })) => return,
            result => result.and_then(|()| pass.run()).unwrap(),
        }
        let wrong = results.iter().zip(&expected).position(|(found, expected)| found != expected);
        assert!(
            wrong.is_none(),
            "word {wrong:?} is wrong on device {index}, {device:?}, with {uniforms:?} in\n{text}"
        );
    }
}

/// The same for some seeds.
pub fn check_seeds(seeds: std::ops::Range<u64>, devices: &[Device]) {
    for mut state in seeds {
        let mut choices = std::iter::repeat_with(|| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (state >> 40) as u8
        });
        check_program(&mut choices.by_ref().take(2500), devices);
    }
}
