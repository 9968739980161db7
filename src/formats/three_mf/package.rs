//! The zip archive around a 3MF model, and the XML in it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{Cursor, Read};

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use crate::formats::context::Context;
use crate::formats::error::{At, Fault, Result, fail};
use crate::formats::text::{self, Words, quoted};

/// Deflate cannot shrink anything by more than this.
const MOST_EXPANSION: u64 = 1032;

pub(super) struct Package<'a> {
    pub context: &'a Context<'a>,
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// Each entry's index, by its part name.
    entries: HashMap<String, usize>,
    size: u64,
}

/// Names start at the root, are percent-encoded, and match in any letter case.
pub(super) fn part_name(path: &str) -> String {
    percent_encoding::percent_decode_str(path)
        .decode_utf8_lossy()
        .replace('\\', "/")
        .trim_start_matches('/')
        .to_lowercase()
}

impl<'a> Package<'a> {
    pub fn open(context: &'a Context<'a>, bytes: &'a [u8]) -> Result<Self> {
        let archive =
            ZipArchive::new(Cursor::new(bytes)).at(|| "it is not a zip archive, or is cut short")?;
        let names = archive.file_names().enumerate();
        let entries = names.filter_map(|(index, name)| Some((part_name(&name.ok()?), index))).collect();
        Ok(Self { context, archive, entries, size: bytes.len() as u64 })
    }

    pub fn has(&self, path: &str) -> bool {
        self.entries.contains_key(&part_name(path))
    }

    pub fn read(&self, path: &str) -> Result<Vec<u8>> {
        let Some(&index) = self.entries.get(&part_name(path)) else { fail!("it is not in the archive") };
        let mut archive = self.archive.clone();
        let entry = archive.by_index(index)?;
        let (size, mut bytes) = (entry.size(), Vec::new());
        if size / MOST_EXPANSION > self.size {
            fail!("it claims {size} bytes, which an archive of {} cannot hold", self.size);
        }
        self.context.spend(size.try_into()?, 1)?;
        bytes.try_reserve_exact(size.try_into()?)?;
        // Reading on to the end has the checksum tested.
        if entry.take(size + 1).read_to_end(&mut bytes)? as u64 != size {
            fail!("it does not have the {size} bytes that it claims");
        }
        Ok(bytes)
    }

    /// Visits the start of each element of an XML part.
    pub fn for_each_element(
        &self,
        path: &str,
        mut visit: impl FnMut(Element<'_>) -> Result<()>,
    ) -> Result<()> {
        let bytes = self.read(path).at(|| quoted(path))?;
        let text = text::decode(&bytes);
        let (mut reader, mut depth) = (quick_xml::Reader::from_str(&text), 0);
        let mut read = || loop {
            match reader.read_event()? {
                Event::Empty(start) => visit(Element(&start))?,
                Event::Start(start) => visit(Element(&start)).map(|()| depth += 1)?,
                Event::End(_) => depth -= 1,
                Event::Eof if depth > 0 => fail!("it is cut short"),
                Event::Eof => return Ok(()),
                _ => {}
            }
        };
        read().at(|| {
            let rest = text.get(reader.buffer_position() as usize..).unwrap_or(&text[text.len()..]);
            format!("{}: line {}", quoted(path), Words(rest).line_in(&text))
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Element<'e>(&'e BytesStart<'e>);

/// An attribute's value, if it is there.
#[derive(Clone)]
pub(super) struct Value<'e> {
    name: &'static str,
    pub text: Option<Cow<'e, str>>,
}

impl<'e> Element<'e> {
    /// Without its namespace's prefix.
    pub fn name(self) -> &'e str {
        self.0.local_name().into_inner()
    }

    /// Some attributes, whatever their namespaces.
    pub fn get<const N: usize>(self, names: [&'static str; N]) -> Result<[Value<'e>; N]> {
        let mut values = names.map(|name| Value { name, text: None });
        for attribute in self.0.attributes().with_checks(false) {
            let attribute = attribute?;
            if let Some(value) =
                values.iter_mut().find(|value| value.name == attribute.key.local_name().into_inner())
            {
                value.text = Some(attribute.normalized_value(XmlVersion::Implicit1_0)?);
            }
        }
        Ok(values)
    }

    /// The namespace that it gives a prefix.
    pub fn namespace(self, prefix: &str) -> Option<String> {
        Some(self.0.try_get_attribute(&format!("xmlns:{prefix}")).ok()??.value.into())
    }
}

impl Value<'_> {
    pub fn as_str(&self) -> &str {
        self.text.as_deref().unwrap_or_default().trim()
    }

    fn required(&self) -> Result<&str> {
        self.text.as_deref().map(str::trim).ok_or_else(|| Fault::new(format!("{} is missing", self.name)))
    }

    pub fn index(&self) -> Result<u32> {
        let text = self.required()?;
        text.parse()
            .map_err(|_| Fault::new(format!("{} is {}, which is not an index", self.name, quoted(text))))
    }

    pub fn optional_index(&self) -> Result<Option<u32>> {
        (!self.as_str().is_empty()).then(|| self.index()).transpose()
    }

    pub fn number(&self) -> Result<f64> {
        number(self.required()?).at(|| self.name)
    }

    pub fn numbers(&self) -> Result<Vec<f64>> {
        Words(self.as_str()).map(number).collect::<Result<_>>().at(|| self.name)
    }
}

/// Nothing else separates numbers here, so a comma is a decimal one from the writer's locale.
fn number(word: &str) -> Result<f64> {
    text::number(word).or_else(|_| text::number(&word.replacen(',', ".", 1)))
}
