//! Objects of users' JSON, and the changes to them.

mod decimal;
mod operations;

use indexmap::IndexMap;

pub use self::operations::Operations;
use super::reply::too_large;
use crate::error::{Error, Result};
use crate::raw_json::{self, RawJson};

pub const SUBMITTED_BY: &str = "_submitted_by";
pub const SUBMITTED_AT: &str = "_submitted_at";

pub type Fields = IndexMap<String, RawJson>;

/// Like `json!` for one object, but it leaves users' JSON as it is.
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::simple_host::json::Fields::from([$(($key.to_owned(), $crate::raw_json::RawJson::of(&$value))),*])
    };
}
pub(super) use object;

pub fn fields(json: &[u8]) -> Result<Fields> {
    raw_json::from_slice(json).map_err(|_| Error::bad_request("the body must be one JSON object, in UTF-8"))
}

pub fn value(json: &[u8]) -> Result<RawJson> {
    raw_json::from_slice(json).map_err(|_| Error::bad_request("the body must be JSON, in UTF-8"))
}

/// Sets each field of `changes`, and removes those that are null there.
pub fn merged(data: &RawJson, changes: Fields) -> Result<RawJson> {
    let mut all: Fields =
        data.parse().ok_or_else(|| Error::bad_request("this item is no object, so it has no fields"))?;
    all.retain(|key, _| changes.get(key).is_none_or(|value| value.get() != "null"));
    all.extend(changes.into_iter().filter(|(_, value)| value.get() != "null"));
    Ok(unstamped(all))
}

/// The stamps are the server's to add.
pub fn unstamped(mut fields: Fields) -> RawJson {
    fields.retain(|key, _| key != SUBMITTED_BY && key != SUBMITTED_AT);
    RawJson::of(&fields)
}

/// The compact form of the data, which is what counts and what is stored.
pub fn within(limit_bytes: usize, data: RawJson) -> Result<RawJson> {
    let data = data.compacted();
    if data.get().len() <= limit_bytes { Ok(data) } else { Err(too_large()) }
}
