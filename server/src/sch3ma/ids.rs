//! Ids, names, secrets and digests.

pub use crate::keys::digest;
use crate::keys::random_id;
use crate::raw_json;

const CROCKFORD: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const ULID_LENGTH: usize = 26;
const MAX_NAME_LENGTH: usize = 63;

/// A prefix and a ULID. Ids of one prefix sort by the time that they were made for.
pub fn new_id(prefix: &str, now_ms: u64) -> String {
    // The microseconds keep ids of one millisecond in order too.
    let micros = jiff::Timestamp::now().subsec_microsecond().unsigned_abs() % 1_000;
    let bits = u128::from(now_ms) << 80 | u128::from(micros) << 70 | rand::random::<u128>() >> 58;
    let digits = (0..ULID_LENGTH).rev().map(|place| char::from(CROCKFORD[(bits >> (5 * place)) as usize % 32]));
    format!("{prefix}_{}", digits.collect::<String>())
}

pub fn is_id(text: &str) -> bool {
    text.split_once('_').is_some_and(|(prefix, ulid)| {
        is_prefix(prefix) && ulid.len() == ULID_LENGTH && ulid.bytes().all(|byte| CROCKFORD.contains(&byte))
    })
}

pub fn is_prefix(text: &str) -> bool {
    (2..=8).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_lowercase())
}

/// For collections, fields and grants.
pub fn is_name(text: &str) -> bool {
    text.len() <= MAX_NAME_LENGTH
        && text.starts_with(|first: char| first.is_ascii_lowercase())
        && text.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_')
}

/// Tells a declaration from an earlier one of the same name.
pub fn new_slot() -> String {
    random_id(10)
}

pub fn new_secret() -> String {
    random_id(40)
}

/// The same for every spelling of one JSON value. Anything else is taken byte for byte.
pub fn json_digest(bytes: &[u8]) -> String {
    let Some(mut value) = raw_json::from_slice(bytes).ok().and_then(|json| raw_json::comparable(&json)) else {
        return digest(bytes);
    };
    value.sort_all_objects();
    digest(value.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_starts_with_its_time_as_the_ulid_specification_spells_it() {
        let id = new_id("rev", 1_469_918_176_385);
        assert!(id.starts_with("rev_01ARYZ6S41") && is_id(&id), "{id}");
    }

    #[test]
    fn key_order_and_white_space_do_not_change_a_digest() {
        assert_eq!(
            json_digest(br#"{"a":1,"b":{"c":"d","e":2}}"#),
            json_digest(br#"{"b": {"e":2,"c":"\u0064"}, "a":1}"#)
        );
        assert_ne!(json_digest(b"[1,2]"), json_digest(b"[2,1]"));
    }

    #[test]
    fn numbers_count_by_their_exact_value() {
        assert_eq!(json_digest(b"[1.50]"), json_digest(b"[15e-1]"));
        assert_ne!(json_digest(b"[18446744073709551617]"), json_digest(b"[18446744073709551618]"));
    }
}
