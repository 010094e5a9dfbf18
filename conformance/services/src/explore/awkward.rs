//! Values that a careless implementation takes for one another, or cannot hold.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::Random;

/// What long texts are made of.
const FILLER: &str = "p";
/// A character for private use, which marks both ends of a [`verbatim`] value.
const VERBATIM: char = '\u{e000}';

/// The texts of one family are all different, and fall together under one mistake.
const FAMILIES: &[&[&str]] = &[
    // Case, also beyond ASCII.
    &["key", "Key", "KEY", "kez"],
    &["straße", "strasse", "STRASSE", "Straße"],
    // Unicode's composed, decomposed and compatibility forms.
    &["café", "cafe\u{301}", "cafe", "CAFÉ"],
    &["ﬁ1", "fi1", "fi１", "fi\u{200b}1"],
    // White space.
    &["a b", "a b ", " a b", "a  b"],
    &["a b", "a\u{a0}b", "a\tb", "a b\n"],
    // The separators of composite keys, and their escapes.
    &["a#b", "a:b", "a/b", "a%2Fb", "a"],
    &["a_c", "abc", "a%c", "a*c", "a.c"],
    &["a\"b", "a\\b", "a'b", "a\\\"b"],
    // Text that reads as another type.
    &["1", "01", "1.0", "1e0", "10"],
    &["null", "true", "NaN", "undefined", "[]"],
    // Names that some languages give to every object.
    &["__proto__", "constructor", "toString", "length"],
    // UTF-8 and UTF-16 order these differently.
    &["a\u{ff5e}", "a\u{1f600}", "a\u{1f601}", "a\u{ffff}", "a\u{10ffff}"],
];

/// One family of texts. An episode keeps to one, so that its members meet.
#[derive(Clone, Copy)]
pub enum Awkward {
    Family(&'static [&'static str]),
    /// Texts that differ only after a prefix of this many bytes.
    LongPrefix(usize),
}

impl Awkward {
    pub(super) fn draw(random: &mut Random) -> Self {
        if random.chance(20) {
            Self::LongPrefix(random.pick(&[64, 255, 1100]))
        } else {
            Self::Family(random.pick(FAMILIES))
        }
    }

    /// One of the family's texts, never empty. A long one has at most `max_bytes`, and may have just that many.
    ///
    /// It may go into a step only inside a JSON string, and not into a table.
    pub fn text(self, random: &mut Random, max_bytes: usize) -> String {
        match self {
            Self::Family(texts) => random.pick(texts).into(),
            Self::LongPrefix(bytes) => FILLER.repeat(bytes.min(max_bytes - 1)) + random.pick(&["", "a", "b", "A"]),
        }
    }

    /// A text of this many bytes, which a step does not spell out.
    pub fn filler(bytes: usize) -> String {
        FILLER.repeat(bytes)
    }

    /// Whether some string in this JSON could have come from [`Self::text`].
    #[cfg(test)]
    pub fn is_in(json: &Value) -> bool {
        let text = json.to_string();
        let is_plain = |member: &str| member.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
        let mut members = FAMILIES.iter().copied().flatten().filter(|member| !is_plain(member));
        text.contains(&FILLER.repeat(32)) || members.any(|member| text.contains(&serde_json::json!(member).to_string()))
    }
}

/// A value that stands in a step as written, without quotes: a number in a certain spelling, or an expression.
pub fn verbatim(text: &str) -> Value {
    format!("{VERBATIM}{text}{VERBATIM}").into()
}

/// The texts of all [`verbatim`] values in this JSON.
pub fn verbatim_parts(json: &Value) -> Vec<String> {
    json.to_string().split(VERBATIM).skip(1).step_by(2).map(str::to_owned).collect()
}

/// Rewrites a step so that a reader can tell its texts apart: a long prefix is counted, and a character that does not
/// show becomes a JSON escape.
pub fn legible(step: &str) -> String {
    static HARD_TO_READ: LazyLock<Regex> = crate::pattern!(r"p{32,}|[^\x00-\x7e\p{L}]");
    let rewrite = |found: &Captures| match &found[0] {
        run if run.starts_with(FILLER) => format!("${{repeat('{FILLER}', {})}}", run.len()),
        character => character.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect(),
    };
    let step = step.replace(&format!("\"{VERBATIM}"), "").replace(&format!("{VERBATIM}\""), "");
    HARD_TO_READ.replace_all(&step, rewrite).into_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_legible_text_is_the_same_text() {
        for text in FAMILIES.iter().copied().flatten() {
            assert_eq!(serde_json::from_str::<Value>(&legible(&json!(text).to_string())).unwrap(), *text);
        }
        assert_eq!(legible("\"cafe\u{301}\", \"café\""), r#""cafe\u0301", "café""#);
        assert_eq!(legible(&json!([verbatim("2.10"), "a"]).to_string()), r#"[2.10,"a"]"#);
        assert_eq!(legible(&format!("\"{}a\"", FILLER.repeat(64))), "\"${repeat('p', 64)}a\"");
    }
}
