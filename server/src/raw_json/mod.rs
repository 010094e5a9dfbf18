//! Users' JSON, kept as text so that numbers keep their digits and no depth of nesting can exhaust the stack.
//!
//! serde_json's own `RawValue` would do, but its feature reserves a key that users are free to send. A type that
//! holds a [`RawJson`] has to be read and written with this module's functions, in place of serde_json's.

mod compact;
mod compare;
mod read;
mod write;

use std::borrow::Cow;
use std::fmt;

use serde::de::{DeserializeOwned, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use self::compare::comparable;
pub use self::read::{from_slice, from_str};
pub use self::write::{to_string, to_string_pretty};

/// The type name by which [`read`] knows to hand over a value's text.
const TYPE_NAME: &str = "RawJson";

/// One valid JSON value, with no white space around it.
#[derive(Clone, Debug)]
pub struct RawJson(Cow<'static, str>);

impl RawJson {
    pub const NULL: &Self = &Self(Cow::Borrowed("null"));

    /// The compact JSON of a value.
    pub fn of(value: &impl Serialize) -> Self {
        Self(to_string(value).expect("the server's maps have strings for keys").into())
    }

    pub fn get(&self) -> &str {
        &self.0
    }

    pub fn is_null(&self) -> bool {
        self.0 == "null"
    }

    pub fn into_string(self) -> String {
        self.0.into_owned()
    }

    /// `None` where the value is of another type.
    pub fn parse<T: DeserializeOwned>(&self) -> Option<T> {
        read::from_valid(self.get()).ok()
    }
}

impl Serialize for RawJson {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0.as_bytes())
    }
}

impl<'de> Deserialize<'de> for RawJson {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(TYPE_NAME, TextVisitor)
    }
}

struct TextVisitor;

impl Visitor<'_> for TextVisitor {
    type Value = RawJson;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("JSON text from `raw_json::from_str`")
    }

    fn visit_str<E>(self, text: &str) -> Result<RawJson, E> {
        Ok(RawJson(text.to_owned().into()))
    }
}

#[cfg(test)]
mod tests {
    use indexmap::IndexMap;
    use proptest::prelude::*;
    use serde_json::Value;

    use super::*;

    #[derive(Debug, Serialize, Deserialize)]
    #[serde(rename_all = "snake_case")]
    enum Shape {
        Empty,
        One(Option<RawJson>),
        Many { list: Vec<RawJson>, pair: (u8, String) },
    }

    #[test]
    fn raw_text_passes_unchanged_through_structs_enums_and_options() {
        let text =
            r#"["empty",{"one":null},{"one":{ "a" : 1.50 }},{"many":{"list":[1E400,"\u0041,:"],"pair":[1,"]"]}}]"#;
        assert_eq!(to_string(&from_str::<Vec<Shape>>(text).unwrap()).unwrap(), text);
    }

    #[test]
    fn pretty_output_indents_all_but_raw_text() {
        let fields: IndexMap<String, Vec<RawJson>> = from_str(r#" {"a": [ [1.0,2] ], "b": []} "#).unwrap();
        assert_eq!(to_string_pretty(&fields).unwrap(), "{\n  \"a\": [\n    [1.0,2]\n  ],\n  \"b\": []\n}");
    }

    #[test]
    fn what_is_not_one_json_value_is_refused() {
        for text in ["", " ", "{", "[1,]", "[1 2]", "{\"a\"}", "{1:2}", "1 1", "01", "nul", "\"\n\"", "\u{c}1"] {
            assert!(from_str::<RawJson>(text).is_err(), "{text:?}");
        }
        assert!(from_slice::<RawJson>(b"\"\xff\"").is_err());
    }

    proptest! {
        #[test]
        fn objects_and_arrays_split_as_serde_json_reads_them(
            text in r#"\{ ?("[a,:]?" ?: ?\[(1|-0\.5e1|null|"\\"]"|\{"b":\[\]\})?( ?, ?(true|"[,}]"|\[1\]))*\],? ?){0,3}\}"#,
        ) {
            let ours = from_str::<IndexMap<String, Vec<RawJson>>>(&text).ok();
            let reread = ours.map(|fields| RawJson::of(&fields).parse::<Value>().unwrap());
            prop_assert_eq!(reread, serde_json::from_str::<Value>(&text).ok());
        }
    }
}
