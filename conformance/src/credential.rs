//! A caller's headers, how a shell would come by them, and keeping them out of reports.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

/// Shorter values are words such as `user`, which answers may hold for other reasons.
const SHORTEST_SECRET: usize = 12;
const HIDDEN: &str = "[redacted]";

#[derive(Clone, Debug, Default)]
pub struct Credential {
    pub headers: HeaderMap,
    /// Shell lines that set the variables.
    pub preamble: Vec<String>,
    /// Each header's name, and the shell variable that stands for its value.
    pub variables: BTreeMap<String, String>,
}

/// Every secret of a run, for texts that no single call produced.
#[derive(Default)]
pub struct Secrets(RefCell<BTreeSet<String>>);

impl Credential {
    pub fn never_issued(header: &str, value: &str) -> Self {
        let mut credential = Self { preamble: vec![format!("UNKNOWN={}", quoted(value))], ..Self::default() };
        credential.add(header, value, "UNKNOWN".into());
        credential
    }

    pub fn joined(mut self, other: &Self) -> Self {
        self.headers.extend(other.headers.clone());
        self.preamble.extend(other.preamble.clone());
        self.variables.extend(other.variables.clone());
        self
    }

    /// `None` where the name or the value cannot be a header's.
    pub fn add(&mut self, name: &str, value: &str, variable: String) -> Option<()> {
        let mut value = HeaderValue::from_str(value.trim()).ok()?;
        value.set_sensitive(true);
        self.headers.insert(HeaderName::try_from(name).ok()?, value);
        self.variables.insert(name.into(), variable);
        Some(())
    }

    /// The last word of each header that carries a secret. Forwarded ids and handles are none.
    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        let is_plain = |name: &HeaderName| {
            name.as_str().ends_with("id") || ["handle", "user", "app"].iter().any(|word| name.as_str().ends_with(word))
        };
        let words = self
            .headers
            .iter()
            .filter(move |(name, _)| !is_plain(name))
            .filter_map(|(_, value)| value.to_str().ok()?.rsplit(' ').next());
        words.filter(|word| word.len() >= SHORTEST_SECRET && uuid::Uuid::try_parse(word).is_err())
    }
}

impl Secrets {
    pub fn keep<'a>(&self, secrets: impl IntoIterator<Item = &'a str>) {
        self.0.borrow_mut().extend(secrets.into_iter().map(str::to_owned));
    }

    pub fn redact(&self, text: &str) -> String {
        static BEARER: LazyLock<Regex> = crate::pattern!(r#"(?i)(bearer )[^\s'"]+"#);
        BEARER
            .replace_all(&redact(text, self.0.borrow().iter().map(String::as_str)), format!("${{1}}{HIDDEN}"))
            .into_owned()
    }
}

pub fn redact<'a>(text: &str, secrets: impl Iterator<Item = &'a str>) -> String {
    secrets
        .filter(|secret| !secret.is_empty() && text.contains(secret))
        .fold(text.to_owned(), |text, secret| text.replace(secret, HIDDEN))
}

/// One word for a POSIX shell, with no character that a terminal would act on.
pub fn quoted(text: &str) -> String {
    let printable: String = text
        .chars()
        .map(|character| if character.is_control() && character != '\n' { ' ' } else { character })
        .collect();
    format!("'{}'", printable.replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_are_secrets_and_forwarded_ids_are_not() {
        let mut credential = Credential::default();
        credential.add("Authorization", "Bearer a-long-enough-token", "A".into()).unwrap();
        credential.add("X-Forwarded-Handle", "a-long-enough-handle", "B".into()).unwrap();
        credential.add("X-Caller", "67e55044-10b1-426f-9247-bb680e5fe0c8", "C".into()).unwrap();
        assert_eq!(credential.secrets().collect::<Vec<_>>(), ["a-long-enough-token"]);
    }

    #[test]
    fn a_quoted_word_comes_back_from_a_shell_parser_unchanged() {
        let text = "it's \"$(x)\" `y` \\ \n z";
        assert_eq!(shlex::split(&quoted(text)).unwrap(), [text]);
    }
}
