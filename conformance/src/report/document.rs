//! The report as data. `--json` writes it, and the JUnit, Markdown and HTML reports are views of it.

use schemars::JsonSchema;
use serde::Serialize;

use super::Report;
use crate::ledger::{Finding, Verdict};
use crate::outcome::Answered;

/// The result of `bythebook check`.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Report")]
pub struct Document {
    pub format_version: u32,
    /// `conforms`, `partial` or `does not conform`.
    pub verdict: &'static str,
    /// Whether the check exits with 0.
    pub success: bool,
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    /// Whatever else bears on the exit status or on how to read the result.
    pub notes: Vec<String>,
    pub failures: Vec<FailureEntry>,
    pub obligations: Vec<ObligationEntry>,
    pub scenarios: Vec<ScenarioEntry>,
    /// The end of the log of a target that the check started, where something failed.
    pub target_log: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct FailureEntry {
    pub scenario: String,
    pub title: String,
    /// The known-failures file lists it.
    pub known: bool,
    pub obligations: Vec<Source>,
    pub step: Option<String>,
    pub request: String,
    pub expected: String,
    pub got: String,
    /// Shell commands that repeat the requests, with secrets as variables.
    pub curl: Vec<String>,
    /// How many more scenarios the same thing stopped.
    pub repeats: usize,
    pub rerun: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Source {
    pub id: String,
    /// `file:line:column  (heading)` in the manual.
    pub source: Option<String>,
    /// What the manual says there.
    pub text: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ObligationEntry {
    pub id: String,
    pub service: String,
    /// A route's method and path, or `limits`, `recipes` or `side routes`.
    pub group: String,
    /// The id without its service and group.
    pub name: String,
    /// `met`, `failed`, `blocked`, `skipped`, `slow`, `unobservable`, `not run` or `without a scenario`.
    pub standing: &'static str,
    pub reason: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ScenarioEntry {
    pub id: String,
    pub title: String,
    /// `passed`, `failed`, `known failure` or `skipped`.
    pub outcome: &'static str,
    pub reason: Option<String>,
    /// The index in `failures` of what stopped it.
    pub failure: Option<usize>,
    /// The answers that an access grid's scenario asserted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    pub answers: Vec<Answered>,
}

impl Document {
    /// A run can fail with no failed scenario, and a reader of one report alone has to see that.
    pub fn fails_on_its_notes(&self) -> bool {
        !self.success && self.scenarios.iter().all(|scenario| scenario.outcome != "failed")
    }
}

impl Report {
    pub(super) fn document(&self) -> Document {
        let [passed, failed, skipped] = self.counts();
        let obligations = self.ledger.entries.iter().map(|entry| {
            let (id, group) = (&entry.obligation.id, &entry.obligation.group);
            let rest = id.split_once(':').map_or("", |(_, rest)| rest);
            let name = rest
                .strip_prefix(&group.replacen(' ', ":", 1))
                .or(rest.strip_prefix(group.trim_end_matches('s')))
                .unwrap_or(rest);
            ObligationEntry {
                id: id.clone(),
                service: entry.subject.name().into(),
                group: group.clone(),
                name: name.trim_start_matches(':').into(),
                standing: entry.standing.label(),
                reason: entry.standing.reason(),
            }
        });
        let scenarios = self.ledger.scenarios.iter().map(|(id, booked)| {
            let failure = booked.findings.first().copied();
            let (outcome, reason) = match &booked.verdict {
                Verdict::Passed => ("passed", None),
                Verdict::Failed if self.is_known(booked) => ("known failure", None),
                Verdict::Failed => ("failed", None),
                Verdict::Skipped(skip) => ("skipped", Some(skip.to_string())),
            };
            let answers = if booked.planned.is_in_a_grid() { booked.answers.clone() } else { Vec::new() };
            ScenarioEntry { id: id.clone(), title: booked.planned.title.clone(), outcome, reason, failure, answers }
        });
        Document {
            format_version: 1,
            verdict: self.conclusion().word(),
            success: self.is_success(),
            passed,
            failed,
            skipped,
            notes: self.notes(),
            failures: self
                .ledger
                .findings
                .iter()
                .enumerate()
                .map(|(index, finding)| self.failure_entry(index, finding))
                .collect(),
            obligations: obligations.collect(),
            scenarios: scenarios.collect(),
            target_log: self.target_log.clone().filter(|_| failed > 0),
        }
    }

    fn failure_entry(
        &self,
        index: usize,
        Finding { scenario, step, failure, obligations, repeats }: &Finding,
    ) -> FailureEntry {
        let source = |id: &String| {
            let entry = self.entry(id);
            Source {
                id: id.clone(),
                source: entry.map(|entry| entry.source()),
                text: entry.map(|entry| crate::http::excerpt(&entry.obligation.text)),
            }
        };
        let mut stopped = self.ledger.scenarios.values().filter(|booked| booked.findings.contains(&index));
        let phase = if failure.in_set_up { "set-up" } else { "step" };
        FailureEntry {
            scenario: scenario.id.clone(),
            title: scenario.title.clone(),
            known: stopped.all(|booked| self.is_excused(booked, index)),
            obligations: obligations.iter().map(source).collect(),
            step: step
                .as_ref()
                .map(|(line, step)| format!("{phase}: {}  ({}:{line})", crate::http::excerpt(step), scenario.file)),
            request: failure.request.clone(),
            expected: failure.expected.clone(),
            got: failure.got.clone(),
            curl: failure.curl.clone(),
            repeats: *repeats,
            rerun: format!("{} --only {}", self.command, shlex::try_quote(&scenario.id).unwrap_or_default()),
        }
    }
}
