//! Index keys whose byte order is the manual's order of records.
//!
//! A key is a tag (null or not), the value in a fixed number of bytes, and the record's id. One
//! sort's keys are all equally long, so a cursor's length says nothing of the row that it names.

use serde_json::Value;
use uuid::Uuid;

use super::value::Kind;

const NULL: u8 = 0;
pub const NOT_NULL: u8 = 1;
const SIGN: u64 = 1 << 63;

#[derive(Clone, Copy)]
pub struct SortKeys {
    pub kind: Kind,
    /// Text is cut, or padded with zeros, to this length.
    pub text_bytes: usize,
}

impl SortKeys {
    pub fn key(self, value: &Value, id: Uuid) -> Vec<u8> {
        [self.prefix(value).as_slice(), id.as_bytes()].concat()
    }

    /// What the keys of all records with this value start with.
    pub fn prefix(self, value: &Value) -> Vec<u8> {
        let mut bytes = vec![if value.is_null() { NULL } else { NOT_NULL }];
        match self.kind {
            Kind::Text => {
                let head = self.head(value.as_str().unwrap_or_default());
                bytes.extend(head);
                bytes.resize(1 + self.text_bytes, 0);
                // The length tells a trailing NUL from padding.
                bytes.extend((head.len() as u16).to_be_bytes());
            }
            Kind::Integer => bytes.extend((value.as_i64().unwrap_or_default().cast_unsigned() ^ SIGN).to_be_bytes()),
            Kind::Real => {
                // Adding zero folds -0.0 into 0.0.
                let bits = (value.as_f64().unwrap_or_default() + 0.0).to_bits();
                bytes.extend((if bits & SIGN == 0 { bits | SIGN } else { !bits }).to_be_bytes());
            }
            Kind::Boolean | Kind::Json | Kind::File => bytes.push(u8::from(*value == true)),
        }
        bytes
    }

    /// Above every key with this value, and below every key with a greater one.
    pub fn ceiling(self, value: &Value) -> Vec<u8> {
        [self.prefix(value).as_slice(), Uuid::max().as_bytes(), &[0]].concat()
    }

    /// Whether other values share this one's prefix.
    pub fn is_cut(self, value: &Value) -> bool {
        value.as_str().is_some_and(|text| text.len() >= self.text_bytes)
    }

    pub fn head(self, text: &str) -> &[u8] {
        &text.as_bytes()[..text.len().min(self.text_bytes)]
    }
}
