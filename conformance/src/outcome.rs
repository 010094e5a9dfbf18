//! How a step and a scenario end.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

/// Named `Result` because cucumber's macros look for that word in a step's return type.
pub type Result<T = ()> = std::result::Result<T, Stop>;

/// Why a scenario goes no further.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Stop {
    /// The service gave a wrong answer.
    Failed(Box<Failure>),
    Skipped(Skip),
    /// The connection, the control API or the scenario's own text is at fault: there is no verdict.
    Trouble(String),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Skip {
    Capability(String),
    /// The scenario is about something that the given spec does not have.
    NotInSpec(String),
    /// It needs something that the ready-made credentials do not offer.
    NotListed(String),
    /// The answer, or the lack of leave to ask, proves nothing either way.
    Unchecked(String),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Failure {
    /// The obligation that the wrong answer belongs to, where one can be named.
    pub obligation: Option<String>,
    /// The caller and the request, on one line.
    pub request: String,
    pub expected: String,
    pub got: String,
    /// Shell commands that repeat its requests.
    pub curl: Vec<String>,
    /// The wrong answer came while the scenario was setting the stage.
    pub in_set_up: bool,
    /// Concurrent calls went wrong in a way that no delay explains, and a rerun could hide.
    pub in_race: bool,
}

/// What one scenario showed.
#[derive(Clone, Debug, Default)]
pub struct ScenarioResult {
    /// `None` for a pass.
    pub stop: Option<Stop>,
    /// The line and text of the step that stopped it.
    pub stopped_at: Option<(usize, String)>,
    /// The obligations that it asserted on answers that arrived.
    pub evidence: BTreeSet<String>,
    /// Answers that break the spec, whatever the scenario expected.
    pub mismatches: Vec<Failure>,
    /// A request too large to finish met a closed connection, so its answer was never seen.
    pub cut_off: bool,
    /// A call followed a change of membership sooner than the manual promises it to hold.
    pub hurried: bool,
    pub clean_up_trouble: Vec<String>,
    pub answers: Vec<Answered>,
}

/// A status that a step asserted.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub struct Answered {
    pub route: String,
    pub status: u16,
    #[serde(skip)]
    pub code: Option<String>,
    pub as_expected: bool,
}

impl Stop {
    pub fn trouble(message: impl Into<String>) -> Self {
        Self::Trouble(message.into())
    }

    pub fn not_in_spec(what: impl Into<String>) -> Self {
        Self::Skipped(Skip::NotInSpec(what.into()))
    }

    pub fn not_listed(what: impl Into<String>) -> Self {
        Self::Skipped(Skip::NotListed(what.into()))
    }

    /// In a line, for where no scenario reports it.
    pub fn into_cause(self) -> String {
        match self {
            Self::Failed(failure) => format!("{}: expected {}, got {}", failure.request, failure.expected, failure.got),
            Self::Skipped(skip) => skip.to_string(),
            Self::Trouble(cause) => cause,
        }
    }

    /// Changes the failure, if this is one.
    pub fn amend(mut self, change: impl FnOnce(&mut Failure)) -> Self {
        if let Self::Failed(failure) = &mut self {
            change(failure);
        }
        self
    }

    pub fn in_set_up(self) -> Self {
        self.amend(|failure| failure.in_set_up = true)
    }

    /// Undoes [`Display`](fmt::Display). Any other panic is a fault of the suite.
    pub fn from_panic(message: &str) -> Self {
        serde_json::from_str(message).unwrap_or_else(|_| Self::trouble(format!("a step panicked: {message}")))
    }
}

/// cucumber turns a step's error into a panic with this text, so the text has to carry all of it.
impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(Box::new(failure))
    }
}

impl fmt::Display for Skip {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Capability(name) => write!(formatter, "the target lacks the capability `{name}`"),
            Self::NotInSpec(what) => write!(formatter, "the spec has no {what}"),
            Self::NotListed(what) => write!(formatter, "the ready-made credentials offer no {what}"),
            Self::Unchecked(why) => write!(formatter, "unchecked: {why}"),
        }
    }
}
