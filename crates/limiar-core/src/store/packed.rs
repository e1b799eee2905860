//! Long arrays as base64 of their little-endian values, coded with no copy in between.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use base64::Engine;
use base64::display::Base64Display;
use bytemuck::Pod;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Packed<'a> {
    F32(Base64<'a, f32>),
    F64(Base64<'a, f64>),
    U32(Base64<'a, u32>),
}

pub(super) struct Base64<'a, T: Pod>(pub(super) Cow<'a, [T]>);

fn engine() -> impl Engine {
    cfg_select! {
        any(target_arch = "x86_64", target_arch = "aarch64") => {
            base64::engine::Simd::standard(base64::engine::general_purpose::PAD)
        }
        _ => base64::prelude::BASE64_STANDARD,
    }
}

/// From this processor's byte order to little-endian, or back.
fn swap_if_big_endian<T: Pod>(values: &mut Cow<[T]>) {
    if cfg!(target_endian = "big") {
        values.to_mut().iter_mut().for_each(|value| bytemuck::bytes_of_mut(value).reverse());
    }
}

impl<T: Pod> Serialize for Base64<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut values = Cow::Borrowed(&*self.0);
        swap_if_big_endian(&mut values);
        serializer.collect_str(&Base64Display::new(bytemuck::cast_slice(&values), &engine()))
    }
}

impl<'de, T: Pod> Deserialize<'de> for Base64<'_, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut values = Cow::Owned(deserializer.deserialize_str(Decoder(PhantomData))?);
        swap_if_big_endian(&mut values);
        Ok(Self(values))
    }
}

struct Decoder<T>(PhantomData<T>);

impl<T: Pod> de::Visitor<'_> for Decoder<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("base64 text")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Vec<T>, E> {
        let room = base64::decoded_len_estimate(text.len()).div_ceil(size_of::<T>());
        let mut values = vec![T::zeroed(); room];
        let bytes = engine().decode_slice(text, bytemuck::cast_slice_mut(&mut values));
        let bytes = bytes.map_err(|error| E::custom(format!("bad base64: {error}")))?;
        if !bytes.is_multiple_of(size_of::<T>()) {
            return Err(E::custom("a packed array ends in the middle of a value"));
        }
        values.truncate(bytes / size_of::<T>());
        Ok(values)
    }
}
