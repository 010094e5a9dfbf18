//! A deserializer that knows the text of each value. serde_json checks the syntax, and reads escapes and numbers.

use serde::Deserializer;
use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Error as _, IgnoredAny, IntoDeserializer, Visitor};
use serde_json::de::StrRead;
use serde_json::{Error, Result};

use super::TYPE_NAME;

pub fn from_str<T: DeserializeOwned>(text: &str) -> Result<T> {
    // Skipping a value checks its syntax without recursion.
    serde_json::from_str::<IgnoredAny>(text)?;
    from_valid(text.trim_ascii())
}

pub fn from_slice<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    from_str(str::from_utf8(bytes).map_err(Error::custom)?)
}

pub(super) fn from_valid<T: DeserializeOwned>(text: &str) -> Result<T> {
    T::deserialize(Span(text))
}

/// The text of one valid value.
#[derive(Clone, Copy)]
struct Span<'a>(&'a str);

impl<'a> Span<'a> {
    fn parser(self) -> serde_json::Deserializer<StrRead<'a>> {
        serde_json::Deserializer::from_str(self.0)
    }

    /// The items of an array, or the keys and values of an object in turn.
    fn children(self) -> impl Iterator<Item = Self> {
        let mut rest = &self.0[1..self.0.len() - 1];
        std::iter::from_fn(move || {
            rest = rest.trim_ascii_start();
            rest = rest.strip_prefix([',', ':']).unwrap_or(rest).trim_ascii_start();
            let child;
            (child, rest) = rest.split_at(value_length(rest));
            (!child.is_empty()).then_some(Self(child))
        })
    }

    fn entries(self) -> MapDeserializer<'a, impl Iterator<Item = (Self, Self)>, Error> {
        let mut children = self.children();
        MapDeserializer::new(std::iter::from_fn(move || children.next().zip(children.next())))
    }

    /// The text of a string that has no escapes.
    fn plain_string(self) -> Option<&'a str> {
        self.0.strip_prefix('"')?.strip_suffix('"').filter(|text| !text.contains('\\'))
    }
}

/// The bytes of the value that valid JSON starts with. Its syntax is not checked again.
fn value_length(json: &str) -> usize {
    let (bytes, mut index, mut depth) = (json.as_bytes(), 0, 0_usize);
    while let Some(byte) = bytes.get(index) {
        match byte {
            b'"' => index += string_length(&json[index..]) - 1,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            b',' | b':' | b' ' | b'\t' | b'\r' | b'\n' if depth == 0 => break,
            _ => {}
        }
        index += 1;
    }
    index
}

/// The bytes of the string that valid JSON starts with, both quotes included.
pub(super) fn string_length(json: &str) -> usize {
    let is_escaped =
        |index: usize| json.as_bytes()[..index].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
    memchr::memchr_iter(b'"', json.as_bytes())
        .skip(1)
        .find(|&index| !is_escaped(index))
        .map_or(json.len(), |index| index + 1)
}

/// For the types that cannot hold a `RawJson`.
macro_rules! leave_to_serde_json {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.parser().$method(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Span<'de> {
    type Error = Error;

    leave_to_serde_json! {
        deserialize_any deserialize_bool deserialize_char
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128 deserialize_f32 deserialize_f64
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
        deserialize_bytes deserialize_byte_buf deserialize_unit deserialize_ignored_any
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.plain_string() {
            Some(text) => visitor.visit_borrowed_str(text),
            None => self.parser().deserialize_str(visitor),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value> {
        if name == TYPE_NAME { visitor.visit_str(self.0) } else { visitor.visit_newtype_struct(self) }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.0 == "null" { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.0.starts_with('[') {
            SeqDeserializer::new(self.children()).deserialize_any(visitor)
        } else {
            self.parser().deserialize_seq(visitor)
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.0.starts_with('{') {
            self.entries().deserialize_any(visitor)
        } else {
            self.parser().deserialize_map(visitor)
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        if self.0.starts_with('{') {
            visitor.visit_enum(MapAccessDeserializer::new(self.entries()))
        } else {
            self.parser().deserialize_enum(name, variants, visitor)
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_map(visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &'static str, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        self.deserialize_unit(visitor)
    }
}

impl<'de> IntoDeserializer<'de, Error> for Span<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
