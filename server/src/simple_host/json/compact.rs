//! The shortest spelling of a JSON value, which is the one that size limits count.

use crate::raw_json::RawJson;

impl RawJson {
    /// Without white space between tokens, and without needless escapes. Numbers keep their digits.
    pub fn compacted(self) -> Self {
        let (mut rest, mut compact) = (self.get(), String::with_capacity(self.get().len()));
        while let Some(start) = rest.find('"') {
            compact.extend(rest[..start].split_ascii_whitespace());
            let (string, after) = rest[start..].split_at(string_length(&rest[start..]));
            // Half of a surrogate pair is no character, so a string that has one stays as it is.
            match string.contains('\\').then(|| serde_json::from_str::<String>(string).ok()).flatten() {
                Some(text) => compact.push_str(Self::of(&text).get()),
                None => compact.push_str(string),
            }
            rest = after;
        }
        compact.extend(rest.split_ascii_whitespace());
        if compact.len() == self.get().len() { self } else { crate::raw_json::from_str(&compact).unwrap_or(self) }
    }
}

/// The bytes of the string that `json` starts with, both quotes included.
fn string_length(json: &str) -> usize {
    let (bytes, mut index) = (json.as_bytes(), 1);
    while bytes[index] != b'"' {
        index += if bytes[index] == b'\\' { 2 } else { 1 };
    }
    index + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_white_space_and_needless_escapes_go() {
        for (given, expected) in [
            ("{ \"a b\" :\n\t[ 1.50 , 1E400 ]\r\n}", r#"{"a b":[1.50,1E400]}"#),
            (r#"{"\u00e9": "\ud83d\ude00 \/"}"#, r#"{"é":"😀 /"}"#),
            (r#"[ "\u0022 \\", " \u000a\u0001" ]"#, r#"["\" \\"," \n\u0001"]"#),
            (r#"[ "\ud83d " ]"#, r#"["\ud83d "]"#),
        ] {
            assert_eq!(crate::raw_json::from_str::<RawJson>(given).unwrap().compacted().get(), expected);
        }
    }
}
