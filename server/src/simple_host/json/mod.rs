//! Users' JSON, kept as text so that numbers keep their digits and no depth can exhaust the stack.

mod decimal;
mod operations;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::value::RawValue;

pub use self::operations::Operations;
use super::reply::too_large;
use crate::error::{Error, Result};

pub const SUBMITTED_BY: &str = "_submitted_by";
pub const SUBMITTED_AT: &str = "_submitted_at";

pub type Raw = Box<RawValue>;
pub type Fields = IndexMap<String, Raw>;

/// Like `json!` for one object, but it leaves users' JSON as it is.
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::simple_host::json::Fields::from([$(($key.to_owned(), $crate::simple_host::json::raw(&$value))),*])
    };
}
pub(super) use object;

pub fn raw(value: &impl Serialize) -> Raw {
    serde_json::value::to_raw_value(value).expect("every key is a string")
}

pub fn null() -> Raw {
    RawValue::NULL.to_owned()
}

pub fn fields(json: &[u8]) -> Result<Fields> {
    serde_json::from_slice(json).map_err(|_| Error::bad_request("the body must be one JSON object, in UTF-8"))
}

/// Sets each field of `changes`, and removes those that are null there.
pub fn merged(data: &RawValue, changes: Fields) -> Result<Raw> {
    let mut all = fields(data.get().as_bytes())?;
    all.retain(|key, _| changes.get(key).is_none_or(|value| value.get() != "null"));
    all.extend(changes.into_iter().filter(|(_, value)| value.get() != "null"));
    Ok(unstamped(all))
}

/// The stamps are the server's to add.
pub fn unstamped(mut fields: Fields) -> Raw {
    fields.retain(|key, _| key != SUBMITTED_BY && key != SUBMITTED_AT);
    raw(&fields)
}

pub fn within(limit_bytes: usize, data: Raw) -> Result<Raw> {
    if data.get().len() <= limit_bytes { Ok(data) } else { Err(too_large()) }
}
