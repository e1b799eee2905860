//! A CRC-32 of what a JSON document says, which its spacing, its order of keys and its spelling of
//! numbers do not change.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// What is left of a JSON value: its CRC and, if it is a number, the number.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Digest {
    crc: u32,
    number: Option<f64>,
}

impl Digest {
    pub(super) fn of_text(text: &str) -> Self {
        Self::of(b's', text.as_bytes())
    }

    pub(super) fn number(&self) -> Option<f64> {
        self.number
    }

    fn of_object(fields: &BTreeMap<String, Self>) -> Self {
        let crcs = fields.iter().flat_map(|(key, value)| [Self::of_text(key).crc, value.crc]);
        Self::of(b'o', &crcs.flat_map(u32::to_le_bytes).collect::<Vec<_>>())
    }

    fn of(kind: u8, bytes: &[u8]) -> Self {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(&[kind]);
        hasher.update(bytes);
        Self { crc: hasher.finalize(), number: None }
    }
}

/// The checksum of a document with these fields, as it is written in the file.
pub(super) fn of_fields(fields: &BTreeMap<String, Digest>) -> String {
    format!("{:08x}", Digest::of_object(fields).crc)
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Digester)
    }
}

struct Digester;

impl<'de> Visitor<'de> for Digester {
    type Value = Digest;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_unit<E: Error>(self) -> Result<Digest, E> {
        Ok(Digest::of(b'z', &[]))
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<Digest, E> {
        Ok(Digest::of(b'b', &[value.into()]))
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Digest, E> {
        self.visit_f64(value as f64)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Digest, E> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Digest, E> {
        // Adding 0 turns −0 into 0.
        Ok(Digest { number: Some(value), ..Digest::of(b'n', &(value + 0.0).to_le_bytes()) })
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Digest, E> {
        Ok(Digest::of_text(text))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Digest, A::Error> {
        let mut crcs = Vec::new();
        while let Some(Digest { crc, .. }) = list.next_element()? {
            crcs.extend(crc.to_le_bytes());
        }
        Ok(Digest::of(b'a', &crcs))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Digest, A::Error> {
        let fields = BTreeMap::deserialize(serde::de::value::MapAccessDeserializer::new(map))?;
        Ok(Digest::of_object(&fields))
    }
}
