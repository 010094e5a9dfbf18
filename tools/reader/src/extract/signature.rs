//! A method and a path, as READMEs spell them.

const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Signature {
    pub method: String,
    pub path: String,
}

impl Signature {
    /// Reads the first two words of a text without markup.
    pub fn opening(text: &str) -> Option<Self> {
        let mut words = text.split_whitespace();
        Some(Self { method: method(words.next()?)?, path: path(words.next()?.trim_end_matches(':'))? })
    }
}

pub fn method(word: &str) -> Option<String> {
    METHODS.iter().find(|method| method.eq_ignore_ascii_case(word)).map(ToString::to_string)
}

/// The path without origin or query, and with `:name` and `<name>` written `{name}`.
pub fn path(word: &str) -> Option<String> {
    let path = regex!(r"^(?:https?://[^/ ]+)?(/[^ ?#]*)(?:[?#][^ ]*)?$").captures(word)?.get(1)?.as_str();
    let segment = |segment: &str| {
        let name = segment.strip_prefix(':').or_else(|| segment.strip_prefix('<')?.strip_suffix('>'));
        name.map_or_else(|| segment.to_owned(), |name| format!("{{{name}}}"))
    };
    Some(path.split('/').map(segment).collect::<Vec<_>>().join("/"))
}
