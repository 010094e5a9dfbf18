//! Equality of JSON values, whatever their spelling.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::RawJson;

/// Makes `==` compare numbers by value, however many digits they have. Each becomes a string in one
/// spelling, and each real string gets a mark to tell it apart.
pub fn comparable(raw: &RawJson) -> Option<Value> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|-?[0-9][0-9.eE+-]*"#).expect("the pattern is valid"));
    let (text, mut marked, mut end) = (raw.get(), String::new(), 0);
    for token in TOKEN.find_iter(text) {
        marked += &text[end..token.start()];
        marked += &match token.as_str().strip_prefix('"') {
            Some(rest) => format!("\"s{rest}"),
            None => format!("\"{}\"", one_spelling(token.as_str())?),
        };
        end = token.end();
    }
    serde_json::from_str(&(marked + &text[end..])).ok()
}

/// `None` where the exponent is beyond 64 bits.
fn one_spelling(number: &str) -> Option<String> {
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all_digits = format!("{whole}{fraction}");
    let digits = all_digits.trim_start_matches(['-', '0']);
    if digits.is_empty() {
        return Some("0".into());
    }
    let point = i128::from(exponent.parse::<i64>().ok()?) + digits.len() as i128 - fraction.len() as i128;
    Some(format!("{}0.{}e{point}", if whole.starts_with('-') { "-" } else { "" }, digits.trim_end_matches('0')))
}
