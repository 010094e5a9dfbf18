//! Column types, and the values that fit them.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Number, Value};

use crate::web::parse;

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
pub type Cell = Box<RawValue>;

impl Kind {
    pub const NAMES: &str = "one of text, integer, real, boolean, json and file";

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The value as a read would return it, or `None` where it does not fit. `null` fits every kind,
    /// and nothing else fits `file`.
    pub fn value(self, raw: &RawValue) -> Option<Value> {
        match self {
            _ if raw.get() == "null" => Some(Value::Null),
            Self::Text => parse::<String>(raw).map(Value::from),
            // The parser reads `-0` as a float.
            Self::Integer => parse::<i64>(raw).or((raw.get() == "-0").then_some(0)).map(Value::from),
            Self::Real => {
                let has_digits = raw
                    .get()
                    .bytes()
                    .take_while(|byte| !byte.eq_ignore_ascii_case(&b'e'))
                    .any(|byte| matches!(byte, b'1'..=b'9'));
                // A number too small to hold would silently become zero.
                parse::<f64>(raw).filter(|&number| number != 0.0 || !has_digits).map(Value::from)
            }
            Self::Boolean => parse::<bool>(raw).map(Value::from),
            Self::Json => parse(raw),
            Self::File => None,
        }
    }

    pub fn cell(self, raw: &RawValue) -> Option<Cell> {
        let value = self.value(raw)?;
        if self == Self::Json { RawValue::from_string(compact(raw)?).ok() } else { to_raw_value(&value).ok() }
    }
}

/// The JSON with no white space and no needless escape. `None` for a lone surrogate.
pub fn compact(raw: &RawValue) -> Option<String> {
    let (mut rest, mut compact) = (raw.get(), String::new());
    while let Some(quote) = rest.find('"') {
        compact.extend(rest[..quote].split_ascii_whitespace());
        let mut strings = serde_json::Deserializer::from_str(&rest[quote..]).into_iter::<String>();
        compact += &Value::from(strings.next()?.ok()?).to_string();
        rest = &rest[quote + strings.byte_offset()..];
    }
    compact.extend(rest.split_ascii_whitespace());
    Some(compact)
}

/// Structural, with numbers by value.
pub fn equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(_), Value::Number(_)) => order(left, right).is_some_and(Ordering::is_eq),
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| equal(left, right))
        }
        (Value::Object(left), Value::Object(right)) => {
            left.len() == right.len()
                && left.iter().all(|(key, left)| right.get(key).is_some_and(|right| equal(left, right)))
        }
        _ => left == right,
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
        RawValue::from_string(text.into()).unwrap()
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
        assert!(equal(&json!({"a": 1, "b": [2.0]}), &json!({"b": [2], "a": 1.0})));
        assert!(!equal(&json!(9_007_199_254_740_993_i64), &json!(9_007_199_254_740_992_i64)));
    }
}
