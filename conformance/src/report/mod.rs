//! The verdict, and the ways to show it.

mod document;
mod files;
mod progress;
mod text;

use std::collections::BTreeMap;
use std::rc::Rc;

use self::document::FailureEntry;
pub use self::files::Format;
pub use self::progress::Progress;
use crate::Options;
use crate::explore::{CHECK_SEED, Reach};
use crate::known_failures::KnownFailures;
use crate::ledger::{Booked, Entry, Ledger, Standing, Verdict};
use crate::outcome::{ScenarioResult, Skip};
use crate::plan::Planned;
use crate::run::Results;
use crate::subject::Subject;

/// The result of a check. [`Display`](std::fmt::Display) gives the text for standard output.
pub struct Report {
    ledger: Ledger,
    known: KnownFailures,
    warnings: Vec<String>,
    /// What fails the run though no scenario does.
    objections: Vec<String>,
    lacks_a_requirement: bool,
    wait_overrides: Vec<String>,
    target_log: Option<String>,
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
        let ledger = Ledger::new(subjects, scenarios, &results.scenarios, options.is_narrowed());
        let problems = subjects.iter().flat_map(|subject| {
            subject.contract.problems().iter().map(|problem| format!("{}: {problem}", subject.manual_path))
        });
        let missing = results
            .missing_capabilities
            .iter()
            .map(|name| format!("the target lacks the required capability `{name}`"));
        let outdated =
            results.known.entries().iter().filter_map(|entry| outdated(entry, &ledger, subjects, scenarios, options));
        Self {
            warnings: problems.chain(ledger.warnings.iter().cloned()).collect(),
            objections: missing.chain(outdated).collect(),
            lacks_a_requirement: !results.missing_capabilities.is_empty(),
            ledger,
            known: results.known,
            wait_overrides: results.wait_overrides,
            target_log: None,
            strict: options.strict,
            command: options.command.clone(),
        }
    }

    /// The failure of one scenario that no file holds, without the command that reruns it.
    pub(crate) fn describe_failure(subject: &Rc<Subject>, planned: Rc<Planned>, result: ScenarioResult) -> String {
        let results = Results { scenarios: [(planned.id.clone(), result)].into(), ..Results::default() };
        let report = Self::new(&[Rc::clone(subject)], &[planned], results, &Options::default());
        let failures = report.document().failures.into_iter();
        failures.map(|failure| FailureEntry { rerun: String::new(), curl: Vec::new(), ..failure }.to_string()).collect()
    }

    pub(crate) fn with_log(self, target_log: Option<String>) -> Self {
        Self { target_log, ..self }
    }

    /// Whether the check should exit with 0.
    pub fn is_success(&self) -> bool {
        let is_new_failure = |booked: &Booked| booked.verdict == Verdict::Failed && !self.is_known(booked);
        self.objections.is_empty()
            && !self.is_refused_as_partial()
            && !self.ledger.scenarios.values().any(is_new_failure)
    }

    /// Faults of the overlay, of the scenarios and of cleaning up. None changes the verdict.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn conclusion(&self) -> Conclusion {
        match self.counts() {
            [_, failed, _] if failed > 0 => Conclusion::DoesNotConform,
            _ if self.has_gaps() || self.lacks_a_requirement => Conclusion::Partial,
            _ => Conclusion::Conforms,
        }
    }

    fn has_gaps(&self) -> bool {
        let is_gap = |entry: &Entry| matches!(entry.standing, Standing::WithoutScenario | Standing::Skipped(_));
        self.counts()[2] > 0 || self.ledger.entries.iter().any(is_gap)
    }

    fn is_refused_as_partial(&self) -> bool {
        self.strict && self.has_gaps()
    }

    fn is_known(&self, booked: &Booked) -> bool {
        !booked.findings.is_empty() && booked.findings.iter().all(|&index| self.is_excused(booked, index))
    }

    fn is_excused(&self, booked: &Booked, finding: usize) -> bool {
        self.known.excuse(&booked.planned, &self.ledger.findings[finding].obligations)
    }

    /// Scenarios passed, failed and skipped.
    fn counts(&self) -> [usize; 3] {
        let mut counts = [0; 3];
        for booked in self.ledger.scenarios.values() {
            counts[match booked.verdict {
                Verdict::Passed => 0,
                Verdict::Failed => 1,
                Verdict::Skipped(_) => 2,
            }] += 1;
        }
        counts
    }

    fn notes(&self) -> Vec<String> {
        let mut skips: BTreeMap<&Skip, usize> = BTreeMap::new();
        for booked in self.ledger.scenarios.values() {
            if let Verdict::Skipped(skip) = &booked.verdict {
                *skips.entry(skip).or_default() += 1;
            }
        }
        let mut notes = self.exploration_notes();
        for (skip, count) in skips {
            let obligations = self
                .ledger
                .entries
                .iter()
                .filter(|entry| matches!(&entry.standing, Standing::Skipped(own) if own == skip));
            notes.push(format!(
                "skipped {}, worth {}: {skip}",
                plural(count, "scenario"),
                plural(obligations.count(), "obligation")
            ));
        }
        let known = self.ledger.scenarios.values().filter(|booked| self.is_known(booked)).count();
        notes.extend(
            (known > 0).then(|| format!("the known-failures file excuses {}", plural(known, "failed scenario"))),
        );
        notes.extend(
            (!self.wait_overrides.is_empty())
                .then(|| format!("waits changed by the target file: {}", self.wait_overrides.join(", "))),
        );
        notes.extend(
            self.is_refused_as_partial().then(|| "--strict refuses a run that left something unchecked".into()),
        );
        [notes, self.objections.clone()].concat()
    }

    fn exploration_notes(&self) -> Vec<String> {
        let (mut reach, mut has_failed) = (Reach::default(), false);
        for booked in self.ledger.scenarios.values().filter(|booked| booked.planned.is_an_episode()) {
            reach.add(booked.planned.subject.name(), &booked.answers);
            has_failed |= booked.verdict == Verdict::Failed;
        }
        let hint =
            format!("`bythebook explore --seed {CHECK_SEED}` on this target shrinks a failed episode to a few steps");
        reach
            .summary()
            .map(|summary| format!("random episodes made {summary}"))
            .into_iter()
            .chain(has_failed.then_some(hint))
            .collect()
    }

    fn entry(&self, id: &str) -> Option<&Entry> {
        self.ledger.entries.iter().find(|entry| entry.obligation.id == id)
    }
}

/// Why an entry of the known-failures file has to go. One whose scenarios did not run may stay.
fn outdated(
    entry: &str,
    ledger: &Ledger,
    subjects: &[Rc<Subject>],
    scenarios: &[Rc<Planned>],
    options: &Options,
) -> Option<String> {
    let under: Vec<_> = scenarios.iter().filter(|scenario| scenario.is_under(entry)).collect();
    let obligation = ledger.entries.iter().find(|known| known.obligation.id == entry);
    let has_passed = |scenario: &&Rc<Planned>| {
        ledger.scenarios.get(&scenario.id).is_some_and(|booked| booked.verdict == Verdict::Passed)
    };
    let is_all_of_it = options.only.is_empty() || options.only.iter().any(|wanted| entry.starts_with(wanted));
    if under.is_empty() && obligation.is_none() {
        let service = entry.split(['/', ':']).next().unwrap_or_default();
        let is_for_another_run = bythebook_spec::Builtin::named(service).is_some()
            && (options.is_narrowed() || subjects.iter().all(|subject| subject.name() != service));
        return (!is_for_another_run).then(|| format!("the known failure `{entry}` matches nothing; remove it"));
    }
    let passes = obligation.map_or_else(|| under.iter().all(has_passed), |known| known.standing == Standing::Met);
    (passes && is_all_of_it && options.tags.is_none())
        .then(|| format!("the known failure `{entry}` now passes; remove it"))
}

fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Conclusion {
    fn word(self) -> &'static str {
        match self {
            Self::Conforms => "conforms",
            Self::Partial => "partial",
            Self::DoesNotConform => "does not conform",
        }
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
