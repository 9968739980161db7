//! The header of a PLY file, which describes the rest.

use glam::DVec3;

use crate::formats::error::{At, Fault, Result, fail};
use crate::formats::text::{self, Words, quoted};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    F32,
    F64,
}

impl Scalar {
    fn named(name: &str) -> Result<Self> {
        Ok(match name {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "int64" | "uint64" => Self::I64,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => fail!("{} is not a type of property", quoted(name)),
        })
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }
}

pub(super) struct Property {
    pub name: String,
    pub scalar: Scalar,
    /// The type of its length, if it is a list.
    pub length: Option<Scalar>,
}

pub(super) struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

impl Element {
    /// The index of the first property that has one of these names.
    pub fn find(&self, names: &[&str]) -> Option<usize> {
        self.properties.iter().position(|property| names.contains(&property.name.as_str()))
    }

    /// The indices of several, if all are there.
    pub fn find_all<const N: usize>(&self, names: [&[&str]; N]) -> Option<[usize; N]> {
        names.iter().map(|names| self.find(names)).collect::<Option<Vec<_>>>()?.try_into().ok()
    }
}

#[derive(Default)]
pub(super) struct Header {
    pub encoding: Option<Encoding>,
    pub elements: Vec<Element>,
    pub textures: Vec<String>,
    pub up: Option<DVec3>,
    pub line_count: usize,
}

impl Header {
    /// The header, and the bytes after it.
    pub fn parse(mut bytes: &[u8]) -> Result<(Self, &[u8])> {
        let (mut header, mut ends_in_return) = (Self::default(), false);
        while !bytes.is_empty() {
            let (line, rest) =
                bytes.split_at(bytes.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(bytes.len()));
            // Where lines end in a bare CR, a line feed after the last is data.
            ends_in_return |= header.line_count == 0 && rest.starts_with(b"\r") && !rest.starts_with(b"\r\n");
            bytes =
                rest.strip_prefix(b"\r\n").filter(|_| !ends_in_return).or(rest.get(1..)).unwrap_or_default();
            header.line_count += 1;
            let line = text::decode(line);
            if Words(&line).rest().eq_ignore_ascii_case("end_header") {
                return Ok((header, bytes));
            }
            let number = header.line_count;
            header.statement(&line).at(|| format!("line {number}"))?;
        }
        fail!("it is cut short: its header has no end_header")
    }

    fn statement(&mut self, line: &str) -> Result<()> {
        let lowered = line.to_ascii_lowercase();
        match *Words(&lowered).collect::<Vec<_>>() {
            ["format", "ascii", ..] => self.encoding = Some(Encoding::Text),
            ["format", "binary_little_endian", ..] => self.encoding = Some(Encoding::LittleEndian),
            ["format", "binary_big_endian", ..] => self.encoding = Some(Encoding::BigEndian),
            ["element", name, count] => {
                let count =
                    count.parse().map_err(|_| Fault::new(format!("{} is not a count", quoted(count))))?;
                self.elements.push(Element { name: name.into(), count, properties: Vec::new() });
            }
            ["property", "list", length, scalar, name] => {
                self.add(name, scalar, Some(Scalar::named(length)?))?
            }
            ["property", scalar, name] => self.add(name, scalar, None)?,
            ["comment", "texturefile", _, ..] => {
                let mut words = Words(line);
                words.nth(1);
                self.textures.push(words.rest().into());
            }
            // As nerfstudio writes it.
            ["comment", "vertical", "axis:", "z"] => self.up = Some(DVec3::Z),
            ["format" | "element" | "property", ..] => {
                fail!("{} is not a line that a PLY header may have", quoted(line))
            }
            [word, ..] if text::number(word).is_ok() || !word.is_ascii() => {
                fail!("data starts before end_header")
            }
            // Comments, which some writers do not mark.
            _ => {}
        }
        Ok(())
    }

    fn add(&mut self, name: &str, scalar: &str, length: Option<Scalar>) -> Result<()> {
        let Some(element) = self.elements.last_mut() else { fail!("a property comes before any element") };
        element.properties.push(Property { name: name.into(), scalar: Scalar::named(scalar)?, length });
        Ok(())
    }
}
