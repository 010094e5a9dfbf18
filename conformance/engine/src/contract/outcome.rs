//! How a step and a scenario end.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;

use super::ObligationId;

pub type Result<T = ()> = std::result::Result<T, Stop>;

/// Why a scenario goes no further.
#[derive(Clone, Debug)]
pub enum Stop {
    /// The service gave a wrong answer.
    Failed(Box<Failure>),
    Skipped(Skip),
    /// The step cannot be carried out as it is written. There is no verdict, unless an earlier answer is the cause.
    Script(String),
    /// The connection or the control API is at fault, or the run was interrupted. There is no verdict.
    Harness(String),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    Capability(String),
    /// The scenario is about something that the built-in spec has, and the given one does not.
    NotInSpec(String),
    /// It needs something that the ready-made credentials do not offer.
    NotListed(String),
    /// The answer proves nothing either way, or the call is not permitted.
    Unchecked(String),
}

#[derive(Clone, Debug, Default)]
pub struct Failure {
    /// The obligation that the wrong answer belongs to, where one can be named.
    pub obligation: Option<ObligationId>,
    /// For a finding of the audit: what is wrong, in words that are the same in every run.
    pub detail: Option<String>,
    /// It is the audit's, about a status that the README does not give the route.
    pub is_about_the_status: bool,
    /// The README's line that it breaks, where that is more exact than the obligation's.
    pub line: Option<usize>,
    /// The caller and the request, on one line.
    pub request: String,
    pub expected: String,
    pub got: String,
    /// Shell commands that repeat its requests.
    pub curl: Vec<String>,
    /// When the request left, which tells one answer from another.
    pub sent_at: Option<std::time::Instant>,
    /// The wrong answer came while the scenario was being set up.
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
    /// The obligations that it asserted on answers that arrived. They count where it claims them.
    pub evidence: BTreeSet<ObligationId>,
    /// Obligations that count without a claim, because only the answer told which ones they are.
    pub shown: BTreeSet<ObligationId>,
    /// It has shown what each generated check that it claims is about.
    pub shows_its_checks: bool,
    /// Answers that break the spec, whatever the scenario expected.
    pub mismatches: Vec<Failure>,
    /// A request too large to finish met a closed connection, so its answer was never seen.
    pub cut_off: bool,
    /// Refusals that were not seen, because the service first applied another rule that also holds.
    pub preceded: BTreeSet<ObligationId>,
    /// A call followed a change of membership sooner than the manual promises it to hold.
    pub hurried: bool,
    /// What stopped the first attempt, where there was a second.
    pub first_attempt: Option<Failure>,
    /// How often it waited for a read that never came right.
    pub vain_waits: u32,
    /// What it made and could not delete, and why.
    pub leftovers: Vec<String>,
    pub answers: Vec<Answered>,
    /// The exchange that its last steps spoke of, and the look at what that had stored.
    pub last_transcripts: Vec<Transcript>,
    /// An exchange for each obligation that is about one answer.
    pub transcripts: BTreeMap<ObligationId, Transcript>,
}

/// An exchange, as a report shows it.
#[derive(Clone, Debug, Serialize)]
pub struct Transcript {
    pub request: String,
    pub answer: String,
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
    pub fn script(message: impl Into<String>) -> Self {
        Self::Script(message.into())
    }

    pub fn harness(message: impl Into<String>) -> Self {
        Self::Harness(message.into())
    }

    pub fn unchecked(reason: impl Into<String>) -> Self {
        Self::Skipped(Skip::Unchecked(reason.into()))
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
            Self::Failed(failure) => failure.to_string(),
            Self::Skipped(skip) => skip.to_string(),
            Self::Script(cause) | Self::Harness(cause) => cause,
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
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(Box::new(failure))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: expected {}, got {}", self.request, self.expected, self.got)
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
