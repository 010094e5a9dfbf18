//! The target file: all that the suite knows about an implementation.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use reqwest::Url;
use serde::Deserialize;

use crate::Error;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    pub(crate) services: BTreeMap<String, String>,
    pub(crate) control: ControlEntry,
    #[serde(default)]
    pub(crate) waits: Waits,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ControlEntry {
    pub url: String,
    token: Option<String>,
    token_env: Option<String>,
}

/// How long the suite gives a target where a manual allows a delay, in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Waits {
    read_ms: u64,
    membership_ms: u64,
    sort_ms: u64,
    answer_ms: u64,
}

impl Default for Waits {
    fn default() -> Self {
        Self { read_ms: 10_000, membership_ms: 5_000, sort_ms: 300_000, answer_ms: 60_000 }
    }
}

impl Waits {
    /// For a write to show in lists, plain gets, usage and the mailbox.
    pub fn read(&self) -> Duration {
        Duration::from_millis(self.read_ms)
    }

    pub fn membership(&self) -> Duration {
        Duration::from_millis(self.membership_ms)
    }

    pub fn sort(&self) -> Duration {
        Duration::from_millis(self.sort_ms)
    }

    /// For one whole answer.
    pub fn answer(&self) -> Duration {
        Duration::from_millis(self.answer_ms)
    }

    /// The waits that differ from the defaults, as the target file spells them.
    pub fn overrides(&self) -> Vec<String> {
        let named = |waits: &Self| {
            [
                ("read_ms", waits.read_ms),
                ("membership_ms", waits.membership_ms),
                ("sort_ms", waits.sort_ms),
                ("answer_ms", waits.answer_ms),
            ]
        };
        let pairs = named(self).into_iter().zip(named(&Self::default()));
        pairs.filter(|(set, default)| set != default).map(|((name, ms), _)| format!("{name} = {ms}")).collect()
    }
}

impl Target {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let in_file = |cause: String| Error(format!("cannot use the target file {}: {cause}", path.display()));
        let text = std::fs::read_to_string(path).map_err(|error| in_file(error.to_string()))?;
        Self::parse(&text).map_err(|Error(cause)| in_file(cause))
    }

    pub fn parse(text: &str) -> Result<Self, Error> {
        // The parser's own message quotes the line, which may hold the token.
        let mut target: Self = toml::from_str(text).map_err(|error| {
            let before = error.span().map_or("", |span| &text[..span.start]);
            Error(format!("line {}: {}", before.matches('\n').count() + 1, error.message()))
        })?;
        for url in target.services.values_mut().chain([&mut target.control.url]) {
            if !Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
                return Err(Error(format!("`{url}` is not an http or https URL")));
            }
            *url = url.trim().trim_end_matches('/').to_owned();
        }
        Ok(target)
    }
}

impl ControlEntry {
    pub fn token(&self) -> Result<String, Error> {
        match (&self.token, &self.token_env) {
            (Some(token), None) => Ok(token.clone()),
            (None, Some(name)) => {
                std::env::var(name).map_err(|error| Error(format!("the control token's variable {name}: {error}")))
            }
            _ => Err(Error("the target file's [control] needs exactly one of `token` and `token_env`".into())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str =
        "[services]\nsimple-db = \"http://127.0.0.1:1/\"\n[control]\nurl = \"http://127.0.0.1:2\"\ntoken = \"hush\"\n";

    fn refusal(text: &str) -> String {
        Target::parse(text).err().unwrap().to_string()
    }

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let target = Target::parse(&format!("\u{feff}{}", FILE.replace('\n', "\r\n"))).unwrap();
        assert_eq!(target.services["simple-db"], "http://127.0.0.1:1");
        assert_eq!(target.control.token().unwrap(), "hush");
    }

    #[test]
    fn a_syntax_error_gives_its_line_and_not_the_token() {
        let message = refusal(&FILE.replace("\"hush\"", "“hush”"));
        assert!(message.starts_with("line 5") && !message.contains("hush"), "{message}");
    }

    #[test]
    fn a_misspelled_key_and_a_bare_host_are_named() {
        assert!(refusal(&format!("{FILE}[waits]\nreed_ms = 1")).contains("reed_ms"));
        assert!(refusal(&FILE.replace("http://127.0.0.1:2", "localhost:2")).contains("localhost:2"));
    }

    #[test]
    fn only_changed_waits_are_overrides() {
        let target = Target::parse(&format!("{FILE}[waits]\nread_ms = 1\nmembership_ms = 5000")).unwrap();
        assert_eq!(target.waits.overrides(), ["read_ms = 1"]);
    }
}
