//! The target file: all that the suite knows about an implementation.

mod launch;
mod ready_made;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::Url;
use serde::Deserialize;

pub use self::launch::Launched;
use self::launch::Start;
use self::ready_made::ReadyMade;
use crate::Error;
use crate::credential::Credential;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    #[serde(default)]
    pub(crate) services: BTreeMap<String, String>,
    pub(crate) control: Option<ControlEntry>,
    pub(crate) ready_made: Option<ReadyMade>,
    pub(crate) start: Option<Start>,
    #[serde(default)]
    pub(crate) probe: Probe,
    #[serde(default)]
    pub(crate) waits: Waits,
    /// Where a command is started.
    #[serde(skip)]
    folder: PathBuf,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ControlEntry {
    pub url: String,
    token: Option<String>,
    pub token_env: Option<String>,
}

/// How to call a service that has no suite of its own.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Probe {
    /// Beside the safe ones.
    allow_methods: Vec<String>,
    pub parameters: BTreeMap<String, String>,
    pub headers: HeaderVariables,
}

/// Each header's name, and the environment variable that holds its value.
#[derive(Clone, Default, Deserialize)]
pub(crate) struct HeaderVariables(BTreeMap<String, String>);

impl Probe {
    pub fn allows(&self, method: &str) -> bool {
        ["GET", "HEAD", "OPTIONS"].contains(&method)
            || self.allow_methods.iter().any(|allowed| allowed.eq_ignore_ascii_case(method))
    }
}

impl HeaderVariables {
    /// A message never quotes the variable's name unless it is one: a user may have put the secret there.
    pub fn credential(&self) -> Result<Credential, String> {
        let mut credential = Credential::default();
        for (header, variable) in &self.0 {
            if !variable.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_') {
                return Err(format!(
                    "the header {header} takes the upper-case name of an environment variable, not a value"
                ));
            }
            let value =
                std::env::var(variable).map_err(|_| format!("the environment variable {variable} is not set"))?;
            credential
                .add(header, &value, variable.clone())
                .ok_or_else(|| format!("{variable} cannot be sent as the header {header}"))?;
        }
        Ok(credential)
    }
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
        Self { read_ms: 10_000, membership_ms: 5_000, sort_ms: 300_000, answer_ms: 30_000 }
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
        let target = Self::parse(&text).map_err(|Error(cause)| in_file(cause))?;
        let file = std::path::absolute(path).map_err(|error| in_file(error.to_string()))?;
        Ok(Self { folder: file.parent().unwrap_or(&file).into(), ..target })
    }

    pub fn parse(text: &str) -> Result<Self, Error> {
        // The parser's own message quotes the line, which may hold the token.
        let mut target: Self = toml::from_str(text).map_err(|error| {
            let before = error.span().map_or("", |span| &text[..span.start]);
            let line = before.matches('\n').count();
            // Curly quotes and no-break spaces look like the right thing.
            let odd = text
                .trim_start_matches('\u{feff}')
                .lines()
                .nth(line)
                .and_then(|line| line.chars().find(|character| !character.is_ascii()));
            let hint = odd.map(|odd| format!("; the line holds U+{:04X}, which is not ASCII", u32::from(odd)));
            Error(format!("line {}: {}{}", line + 1, error.message(), hint.unwrap_or_default()))
        })?;
        if target.services.is_empty() && !target.start.as_ref().is_some_and(Start::writes_target) {
            return Err(Error("it names no address under [services]".into()));
        }
        if target.control.is_some() && target.ready_made.is_some() {
            return Err(Error("it has both [control] and [ready_made]; keep one".into()));
        }
        target.ready_made.iter().try_for_each(ReadyMade::validate).map_err(Error)?;
        target.probe.headers.credential().map_err(Error)?;
        for url in target.urls() {
            if !Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
                return Err(Error(format!("`{url}` is not an http or https URL")));
            }
            *url = url.trim().trim_end_matches('/').to_owned();
        }
        Ok(target)
    }

    fn urls(&mut self) -> impl Iterator<Item = &mut String> {
        self.services.values_mut().chain(self.control.iter_mut().map(|control| &mut control.url))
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
        assert_eq!(target.control.unwrap().token().unwrap(), "hush");
    }

    #[test]
    fn a_syntax_error_gives_its_line_and_not_the_token() {
        let message = refusal(&FILE.replace("\"hush\"", "“hush”"));
        assert!(message.starts_with("line 5") && message.contains("U+201C") && !message.contains("hush"), "{message}");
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
