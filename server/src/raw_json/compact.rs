//! The shortest spelling of a JSON value, which is the one that size limits count.

use super::RawJson;
use super::read::string_length;

impl RawJson {
    /// Without white space between tokens, and without needless escapes. Numbers keep their digits.
    pub fn compacted(self) -> Self {
        self.compact().0
    }

    /// `None` where a string holds half of a surrogate pair.
    pub fn compact_if_unicode(&self) -> Option<Self> {
        let (compact, is_unicode) = self.compact();
        is_unicode.then_some(compact)
    }

    fn compact(&self) -> (Self, bool) {
        let (mut rest, mut compact, mut is_unicode) = (self.get(), String::with_capacity(self.get().len()), true);
        while let Some(start) = rest.find('"') {
            compact.extend(rest[..start].split_ascii_whitespace());
            let (string, after) = rest[start..].split_at(string_length(&rest[start..]));
            match string.contains('\\').then(|| serde_json::from_str::<String>(string)) {
                Some(Ok(text)) => compact.push_str(Self::of(&text).get()),
                // Half of a surrogate pair is no character, so a string that has one stays as it is.
                unread => {
                    is_unicode &= unread.is_none();
                    compact.push_str(string);
                }
            }
            rest = after;
        }
        compact.extend(rest.split_ascii_whitespace());
        (Self(compact.into()), is_unicode)
    }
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
