//! Where a glTF file's bytes are: the container, buffers and views.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use base64::Engine;
use meshoptimizer_rs::codec;

use super::json::{Buffer, Document, Meshopt, item};
use crate::formats::context::Context;
use crate::formats::error::{At, Fault, Result, fail, guarded};
use crate::formats::text::quoted;

/// The three that the specification gives, and two that converters use.
const BUFFER_EXTENSIONS: [&str; 5] = ["bin", "glbin", "glbuf", "drc", "raw"];

/// The JSON and the binary chunk, if any, of a GLB file. Anything else is all JSON.
pub(super) fn split_container(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes, None));
    }
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    match (word(4), word(8)) {
        (Some(2), Some(length)) if length <= bytes.len() => {}
        (Some(2), Some(length)) => {
            fail!("it is cut short: its header claims {length} bytes, but it has {}", bytes.len())
        }
        (Some(version), Some(_)) => fail!("it is GLB version {version}, but only 2 is read"),
        _ => fail!("it is cut short: its {} bytes do not hold a header", bytes.len()),
    }
    let (mut at, mut json, mut binary) = (12, None, None);
    while let (Some(length), Some(kind), None) = (word(at), bytes.get(at + 4..at + 8), binary) {
        let chunk = slice(bytes, at + 8, length).at(|| format!("the chunk at byte {at}"))?;
        match kind {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = Some(chunk),
            _ => {}
        }
        at += 8 + length;
    }
    Ok((json.ok_or_else(|| Fault::new("it has no JSON chunk".into()))?, binary))
}

/// Some bytes, if they are all there.
pub(super) fn slice(bytes: &[u8], start: usize, length: usize) -> Result<&[u8]> {
    let found = bytes.get(start..).and_then(|rest| rest.get(..length));
    found.ok_or_else(|| {
        Fault::new(format!("it needs {length} bytes from byte {start}, but there are {} in all", bytes.len()))
    })
}

/// Whether a URI holds its bytes, rather than naming a file.
pub(super) fn is_data(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

pub(super) fn uri_data(uri: &str) -> Result<Vec<u8>> {
    let Some((kind, data)) = uri.split_once(',') else { fail!("its data URI has no comma") };
    let mut data: Vec<u8> = percent_encoding::percent_decode_str(data).collect();
    if !kind.ends_with(";base64") {
        return Ok(data);
    }
    data.retain(|byte| !byte.is_ascii_whitespace() && *byte != b'=');
    base64::engine::general_purpose::STANDARD_NO_PAD.decode(data).at(|| "its base64 data")
}

/// A document, with its buffers read as they are needed.
pub(super) struct File<'a> {
    pub context: &'a Context<'a>,
    pub document: &'a Document,
    binary: Option<&'a [u8]>,
    buffers: Vec<OnceLock<Result<Vec<u8>>>>,
    /// For each buffer, the first that names the same file.
    originals: Vec<usize>,
    expanded_views: Vec<OnceLock<Result<Vec<u8>>>>,
}

impl<'a> File<'a> {
    pub fn new(context: &'a Context<'a>, document: &'a Document, binary: Option<&'a [u8]>) -> Self {
        let buffers = document.buffers.iter().map(|_| OnceLock::new()).collect();
        let expanded_views = document.buffer_views.iter().map(|_| OnceLock::new()).collect();
        let file = Self { context, document, binary, buffers, originals: Vec::new(), expanded_views };
        let mut firsts = HashMap::new();
        let original = |(index, buffer): (usize, &Buffer)| {
            let path =
                buffer.uri.as_deref().filter(|uri| !is_data(uri)).and_then(|uri| file.buffer_path(uri).ok());
            path.map_or(index, |path| *firsts.entry(path).or_insert(index))
        };
        Self { originals: document.buffers.iter().enumerate().map(original).collect(), ..file }
    }

    pub fn file_name(&self, uri: &str) -> String {
        // Writers that do not escape names leave a percent sign as it is.
        let decoded = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        let is_raw = decoded != uri
            && self.context.assets.find(&decoded).is_err()
            && self.context.assets.find(uri).is_ok();
        if is_raw { uri.into() } else { decoded.into() }
    }

    fn buffer_path(&self, uri: &str) -> Result<PathBuf> {
        let name = self.file_name(uri);
        if name.contains("://") {
            fail!("{} is a URL, and only files are read", quoted(&name));
        }
        // Any bytes make vertices, so a model could otherwise show what a neighbouring file holds.
        let check = |path: &Path| match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if BUFFER_EXTENSIONS.iter().any(|allowed| extension == *allowed) => Ok(()),
            _ => fail!("a buffer's file must end in .{}", BUFFER_EXTENSIONS.join(", .")),
        };
        let find = || {
            check(Path::new(&name))?;
            let path = self.context.assets.find(&name)?;
            check(&path).map(|()| path)
        };
        find().at(|| quoted(&name))
    }

    fn buffer(&self, index: usize) -> Result<&[u8]> {
        let buffer = item(&self.document.buffers, "buffers", index)?;
        let read = |uri: &str| match is_data(uri) {
            true => uri_data(uri),
            false => self.context.read(&self.buffer_path(uri)?).at(|| quoted(uri)),
        };
        let checked = || {
            let bytes = match (&buffer.uri, self.binary) {
                (Some(uri), _) => self.buffers[self.originals[index]]
                    .get_or_init(|| read(uri))
                    .as_deref()
                    .map_err(Fault::clone)?,
                (None, Some(binary)) if index == 0 => binary,
                (None, _) => fail!("it has no URI, and no binary chunk is left for it"),
            };
            if bytes.len() < buffer.byte_length {
                fail!("it is cut short: it claims {} bytes, but has {}", buffer.byte_length, bytes.len());
            }
            Ok(bytes)
        };
        checked().at(|| format!("buffers[{index}]"))
    }

    /// The length of all the buffers that can be read.
    pub fn stored_bytes(&self) -> usize {
        let distinct = (0..self.buffers.len()).filter(|&index| self.originals[index] == index);
        distinct.filter_map(|index| self.buffer(index).ok()).map(<[u8]>::len).sum()
    }

    pub fn view(&self, index: usize) -> Result<&[u8]> {
        let view = item(&self.document.buffer_views, "bufferViews", index)?;
        let bytes = match &view.extensions.meshopt {
            Some(packed) => self.expanded_views[index]
                .get_or_init(|| self.expand(packed))
                .as_deref()
                .map_err(Fault::clone),
            None => slice(self.buffer(view.buffer)?, view.byte_offset, view.byte_length),
        };
        bytes.at(|| format!("bufferViews[{index}]"))
    }

    fn expand(&self, packed: &Meshopt) -> Result<Vec<u8>> {
        let source = slice(self.buffer(packed.buffer)?, packed.byte_offset, packed.byte_length)?;
        let (count, stride) = (packed.count, packed.byte_stride);
        // The densest encoding takes two bits for a byte of each of 256 vertices.
        if count.saturating_mul(stride) / 2048 > source.len() {
            fail!("{} bytes of meshopt data cannot hold the {count} items that it claims", source.len());
        }
        self.context.spend(count, stride)?;
        let workspace = &mut meshoptimizer_rs::Workspace::default();
        let mut decode = || {
            let mut bytes = match codec::Mode::parse(&packed.mode)? {
                codec::Mode::Attributes => codec::decode_vertex_buffer(count, stride, source, workspace)?,
                mode => {
                    codec::decode_buffer_view(mode, codec::Filter::None, count, stride, source, workspace)?
                }
            };
            match packed.filter.as_deref().unwrap_or("NONE") {
                "OCTAHEDRAL" => codec::decode_filter_oct(&mut bytes, count, stride, workspace)?,
                "QUATERNION" => codec::decode_filter_quat(&mut bytes, count, stride, workspace)?,
                "EXPONENTIAL" => codec::decode_filter_exp(&mut bytes, count, stride, workspace)?,
                "COLOR" => codec::decode_filter_color(&mut bytes, count, stride, workspace)?,
                other => _ = codec::Filter::parse(other)?,
            }
            Ok::<_, meshoptimizer_rs::Error>(bytes)
        };
        guarded(|| Ok(decode()?)).at(|| "its meshopt data")
    }
}
