//! Column types, and the values that fit them.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use crate::raw_json::{RawJson, comparable};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Text,
    Integer,
    Real,
    Boolean,
    Json,
    File,
}

/// A stored value, as compact JSON text, so that a `json` column's numbers lose no digit.
pub type Cell = RawJson;

impl Kind {
    pub const NAMES: &str = "one of text, integer, real, boolean, json and file";

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The value in the form in which it is compared, or `None` where it does not fit. `null` fits every
    /// kind, and nothing else fits `file`.
    pub fn value(self, raw: &RawJson) -> Option<Value> {
        match self {
            _ if raw.get() == "null" => Some(Value::Null),
            Self::Text => raw.parse::<String>().map(Value::from),
            // The parser reads `-0` as a float.
            Self::Integer => raw.parse::<i64>().or((raw.get() == "-0").then_some(0)).map(Value::from),
            Self::Real => {
                let has_digits = raw
                    .get()
                    .bytes()
                    .take_while(|byte| !byte.eq_ignore_ascii_case(&b'e'))
                    .any(|byte| matches!(byte, b'1'..=b'9'));
                // A number too small to hold would silently become zero.
                raw.parse::<f64>().filter(|&number| number != 0.0 || !has_digits).map(Value::from)
            }
            Self::Boolean => raw.parse::<bool>().map(Value::from),
            Self::Json => raw.parse::<Value>().and_then(|_| comparable(raw)),
            Self::File => None,
        }
    }

    pub fn cell(self, raw: &RawJson) -> Option<Cell> {
        let value = self.value(raw)?;
        if self == Self::Json { raw.compact_if_unicode() } else { Some(RawJson::of(&value)) }
    }
}

/// `None` where either is null. Text goes by its UTF-8 bytes.
pub fn order(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::String(left), Value::String(right)) => Some(left.cmp(right)),
        (Value::Number(left), Value::Number(right)) => {
            // Large integers share a float, and are then told apart exactly.
            let exact = |number: &Number| number.as_i128().or_else(|| Some(number.as_f64()? as i128));
            Some(left.as_f64()?.partial_cmp(&right.as_f64()?)?.then(exact(left).cmp(&exact(right))))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn raw(text: &str) -> Cell {
        crate::raw_json::from_str(text).unwrap()
    }

    #[test]
    fn an_integer_is_whole_and_within_64_bits() {
        assert_eq!(Kind::Integer.value(&raw("-9223372036854775808")), Some(json!(i64::MIN)));
        for refused in ["1.0", "1e3", "9223372036854775808", "\"1\"", "true"] {
            assert_eq!(Kind::Integer.value(&raw(refused)), None, "{refused}");
        }
    }

    #[test]
    fn a_json_cell_keeps_every_digit_and_drops_only_padding() {
        let cell =
            Kind::Json.cell(&raw("{ \"a b\" : [ 123456789012345678901234567890, 1.50, \"\\u00e9\\\" \" ] }")).unwrap();
        assert_eq!(cell.get(), "{\"a b\":[123456789012345678901234567890,1.50,\"é\\\" \"]}");
        assert!(Kind::Json.cell(&raw("[\"\\ud800\"]")).is_none());
    }

    #[test]
    fn json_equality_ignores_key_order_and_spelling_but_rounds_nothing() {
        let is_equal = |left, right| Kind::Json.value(&raw(left)).unwrap() == Kind::Json.value(&raw(right)).unwrap();
        for (left, right) in [
            (r#"{"a": 1, "b": [2.0, "\"3"]}"#, r#"{"b": [20e-1, "\u00223"], "a": 1.0}"#),
            ("9007199254740993", "9007199254740993.0"),
            ("-0.0", "0e7"),
            ("0.00120", "1.2E-3"),
            ("1200", "1.2e+3"),
        ] {
            assert!(is_equal(left, right), "{left} {right}");
        }
        for (left, right) in [
            ("18446744073709551616", "18446744073709551617"),
            ("9007199254740992", "9007199254740993.0"),
            ("1e-400", "0"),
            ("-1", "1"),
            ("10", "1"),
            ("0", r#""0""#),
            (r#""1.0""#, r#""1""#),
        ] {
            assert!(!is_equal(left, right), "{left} {right}");
        }
    }
}
