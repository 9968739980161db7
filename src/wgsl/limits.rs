//! Refuses text that naga, which recurses, could not be trusted to get through.

use naga::{Module, TypeInner};

use crate::compiler::MAX_NESTING;
use crate::error::ShaderError;

pub(super) const MAX_BYTES: usize = 1 << 20;
/// The most operators on the way from a whole expression down to any of its numbers.
const MAX_EXPRESSION_DEPTH: usize = 2000;
const MAX_TYPE_DEPTH: usize = 64;

fn at_most(what: &'static str, found: usize, most: usize) -> Result<(), ShaderError> {
    if found <= most { Ok(()) } else { Err(ShaderError::TooLarge { what, most }) }
}

/// What an open bracket holds so far.
#[derive(Default)]
struct Bracket {
    /// Since the last comma or semicolon.
    operators: usize,
    /// The depth of the deepest bracket since then.
    inner: usize,
    /// That of the deepest whole part.
    deepest: usize,
    /// Each `else` in a chain nests the rest of it.
    elses: usize,
}

impl Bracket {
    fn end_part(&mut self) {
        self.deepest =
            self.deepest.max(std::mem::take(&mut self.operators) + std::mem::take(&mut self.inner));
    }
}

/// The text after a comment that starts it.
fn after_comment(text: &str) -> Option<&str> {
    if text.starts_with("//") {
        return Some(
            &text[text
                .find(['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'])
                .unwrap_or(text.len())..],
        );
    }
    let (mut rest, mut depth) = (text.strip_prefix("/*")?.as_bytes(), 1);
    while depth > 0 && !rest.is_empty() {
        let change = i32::from(rest.starts_with(b"/*")) - i32::from(rest.starts_with(b"*/"));
        (rest, depth) = (&rest[1 + change.unsigned_abs() as usize..], depth + change);
    }
    Some(&text[text.len() - rest.len()..])
}

pub(super) fn check_text(mut text: &str) -> Result<(), ShaderError> {
    at_most("bytes of text", text.len(), MAX_BYTES)?;
    let (mut open, mut nesting, mut last_word) = (vec![Bracket::default()], 0, "");
    while let Some(next) = text.chars().next() {
        if let Some(rest) = after_comment(text) {
            text = rest;
            continue;
        }
        let length =
            text.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(text.len());
        let (word, is_outermost) = (&text[..length.max(next.len_utf8())], open.len() == 1);
        let bracket = open.last_mut().expect("the outermost stays");
        match word {
            "else" => (bracket.elses, nesting) = (bracket.elses + 1, nesting + 1),
            "if" if last_word != "else" => nesting -= std::mem::take(&mut bracket.elses),
            "," | ";" => bracket.end_part(),
            "(" | "[" | "{" => {
                (bracket.operators, nesting) = (bracket.operators + 1, nesting + 1);
                open.push(Bracket::default());
            }
            ")" | "]" | "}" if !is_outermost => {
                bracket.end_part();
                let Bracket { deepest, elses, .. } = open.pop().expect("it is there");
                let outer = open.last_mut().expect("the outermost stays");
                (outer.inner, nesting) = (outer.inner.max(deepest), nesting - 1 - elses);
                if word == "}" {
                    outer.end_part();
                }
            }
            _ => bracket.operators += usize::from(length == 0 && next.is_ascii_punctuation()),
        }
        let bracket = &open[open.len() - 1];
        at_most("levels of brackets and `else`", nesting, MAX_NESTING)?;
        at_most(
            "levels of operators in an expression",
            bracket.operators + bracket.inner,
            MAX_EXPRESSION_DEPTH,
        )?;
        last_word = if next.is_whitespace() { last_word } else { word };
        text = &text[word.len()..];
    }
    Ok(())
}

pub(super) fn check_types(module: &Module) -> Result<(), ShaderError> {
    let mut depths = Vec::<usize>::new();
    for (_, ty) in module.types.iter() {
        depths.push(match &ty.inner {
            TypeInner::Array { base, .. } => depths[base.index()] + 1,
            TypeInner::Struct { members, .. } => {
                members.iter().map(|member| depths[member.ty.index()] + 1).max().unwrap_or(0)
            }
            _ => 0,
        });
    }
    at_most("levels of arrays and structs", depths.into_iter().max().unwrap_or(0), MAX_TYPE_DEPTH)
}
