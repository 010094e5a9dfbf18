//! The verdict, and the ways to show it.

mod progress;
mod text;

use std::rc::Rc;

pub use progress::Progress;

use crate::Options;
use crate::ledger::{Entry, Ledger, Standing, Verdict};
use crate::plan::Planned;
use crate::run::Results;
use crate::subject::Subject;

/// The result of a check. [`Display`](std::fmt::Display) gives the text for standard output.
pub struct Report {
    ledger: Ledger,
    warnings: Vec<String>,
    missing_capabilities: Vec<String>,
    wait_overrides: Vec<String>,
    strict: bool,
    command: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Conclusion {
    Conforms,
    /// Nothing failed, but something went unchecked.
    Partial,
    DoesNotConform,
}

impl Report {
    pub(crate) fn new(
        subjects: &[Rc<Subject>],
        scenarios: &[Rc<Planned>],
        results: Results,
        options: &Options,
    ) -> Self {
        let ledger = Ledger::new(subjects, scenarios, &results.scenarios, !options.only.is_empty());
        let problems = subjects.iter().flat_map(|subject| {
            subject.contract.problems().iter().map(|problem| format!("{}: {problem}", subject.manual_path))
        });
        Self {
            warnings: problems.chain(ledger.warnings.iter().cloned()).collect(),
            ledger,
            missing_capabilities: results.missing_capabilities,
            wait_overrides: results.wait_overrides,
            strict: options.strict,
            command: options.command.clone(),
        }
    }

    /// Whether the check should exit with 0.
    pub fn is_success(&self) -> bool {
        let acceptable = match self.conclusion() {
            Conclusion::Conforms => true,
            Conclusion::Partial => !self.strict,
            Conclusion::DoesNotConform => false,
        };
        acceptable && self.missing_capabilities.is_empty()
    }

    /// Faults of the overlay, of the scenarios and of cleaning up. None changes the verdict.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn conclusion(&self) -> Conclusion {
        let [_, failed, skipped] = self.counts();
        let unchecked =
            |entry: &Entry| !matches!(entry.standing, Standing::Met | Standing::Slow | Standing::Unobservable(_));
        if failed > 0 {
            Conclusion::DoesNotConform
        } else if skipped > 0 || self.ledger.entries.iter().any(unchecked) {
            Conclusion::Partial
        } else {
            Conclusion::Conforms
        }
    }

    /// Scenarios passed, failed and skipped.
    fn counts(&self) -> [usize; 3] {
        let mut counts = [0; 3];
        for verdict in self.ledger.verdicts.values() {
            counts[match verdict {
                Verdict::Passed => 0,
                Verdict::Failed => 1,
                Verdict::Skipped(_) => 2,
            }] += 1;
        }
        counts
    }

    fn entry(&self, id: &str) -> Option<&Entry> {
        self.ledger.entries.iter().find(|entry| entry.obligation.id == id)
    }
}

impl Entry {
    /// The place in the manual, as `file:line:column  (heading)`.
    fn source(&self) -> String {
        let source = &self.obligation.source;
        format!("{}:{}:{}  ({})", self.subject.manual_path, source.line, source.column, source.heading)
    }
}

impl Standing {
    const LABELS: [&str; 8] =
        ["met", "failed", "blocked", "skipped", "slow", "unobservable", "not run", "without a scenario"];

    fn label(&self) -> &'static str {
        Self::LABELS[match self {
            Self::Met => 0,
            Self::Failed => 1,
            Self::Blocked => 2,
            Self::Skipped(_) => 3,
            Self::Slow => 4,
            Self::Unobservable(_) => 5,
            Self::NotRun => 6,
            Self::WithoutScenario => 7,
        }]
    }

    fn reason(&self) -> Option<String> {
        match self {
            Self::Skipped(skip) => Some(skip.to_string()),
            Self::Unobservable(reason) => Some(reason.clone()),
            Self::Slow => Some("runs with --slow".into()),
            _ => None,
        }
    }
}
