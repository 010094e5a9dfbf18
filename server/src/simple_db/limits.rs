//! The limits table of the spec, by the overlay's names.

use regex::Regex;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

#[derive(Debug, Deserialize)]
pub struct Limits {
    pub fields_bytes: usize,
    pub page_min: usize,
    pub page_max: usize,
    pub page_default: usize,
    pub registry_page_min: usize,
    pub registry_page_max: usize,
    pub registry_page_default: usize,
    pub condition_bytes: usize,
    pub condition_operators: usize,
    pub in_min: usize,
    pub in_max: usize,
    pub sorts_min: usize,
    pub sorts_max: usize,
    pub text_sort_bytes: usize,
    pub key_min: usize,
    pub key_max: usize,
    pub key_alphabet: String,
    pub inc_keys: usize,
    pub if_keys: usize,
    pub if_bytes: usize,
    #[serde(deserialize_with = "regex")]
    pub name_pattern: Regex,
    pub group_id_max: usize,
    pub file_bytes: u64,
    pub content_type_min: usize,
    pub content_type_max: usize,
    pub upload_link_ms: u64,
    pub upload_grace_ms: u64,
    pub download_link_min_ms: u64,
    pub download_link_max_ms: u64,
    pub record_overhead_bytes: u64,
}

fn regex<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Regex, D::Error> {
    Regex::new(&String::deserialize(deserializer)?).map_err(D::Error::custom)
}

#[cfg(test)]
impl Limits {
    pub fn builtin() -> &'static Self {
        static LIMITS: std::sync::LazyLock<Limits> = std::sync::LazyLock::new(|| {
            crate::web::limits(&bythebook_spec::Builtin::named("simple-db").unwrap().contract()).unwrap()
        });
        &LIMITS
    }
}
