//! The report as plain text: failures, the ledger by route, the verdict and the closing line.

use std::collections::BTreeMap;
use std::fmt::{self, Formatter};

use indexmap::IndexMap;

use super::{Conclusion, Report};
use crate::http::excerpt;
use crate::ledger::{Entry, Finding, Standing, Verdict};
use crate::outcome::Skip;

impl fmt::Display for Report {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for finding in &self.ledger.findings {
            self.write_finding(out, finding)?;
        }
        for entries in self.ledger.entries.chunk_by(|left, right| left.subject.name() == right.subject.name()) {
            write_ledger(out, entries)?;
        }
        self.write_skips(out)?;
        if !self.wait_overrides.is_empty() {
            writeln!(out, "waits changed by the target file: {}", self.wait_overrides.join(", "))?;
        }
        for capability in &self.missing_capabilities {
            writeln!(out, "the target lacks the required capability `{capability}`")?;
        }
        let verdict = match self.conclusion() {
            Conclusion::Conforms => "conforms",
            Conclusion::Partial if self.strict => {
                "partial, which --strict refuses: nothing failed, but not everything was checked"
            }
            Conclusion::Partial => "partial: nothing failed, but not everything was checked",
            Conclusion::DoesNotConform => "does not conform",
        };
        let [passed, failed, skipped] = self.counts();
        writeln!(out, "verdict: {verdict}\n{passed} passed, {failed} failed, {skipped} skipped")
    }
}

impl Report {
    fn write_finding(&self, out: &mut Formatter<'_>, finding: &Finding) -> fmt::Result {
        let Finding { scenario, failure, .. } = finding;
        writeln!(out, "FAILED {}: {}", scenario.id, scenario.title)?;
        for id in &finding.obligations {
            if let Some(entry) = self.entry(id) {
                writeln!(out, "  --> {}", entry.source())?;
            }
            writeln!(out, "  obligation: {id}")?;
        }
        if let Some((line, step)) = &finding.step {
            let phase = if failure.in_set_up { "set-up" } else { "step" };
            writeln!(out, "  {phase}: {}  ({}:{line})", excerpt(step), scenario.file)?;
        }
        if !failure.request.is_empty() {
            writeln!(out, "  {}", failure.request)?;
        }
        writeln!(out, "  expected: {}\n  got:      {}", failure.expected, failure.got)?;
        if finding.repeats > 0 {
            writeln!(out, "  the same stopped {}", plural(finding.repeats, "more scenario"))?;
        }
        writeln!(out, "  run it again: {} --only {}\n", self.command, scenario.id)
    }

    fn write_skips(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut scenarios: BTreeMap<&Skip, usize> = BTreeMap::new();
        for verdict in self.ledger.verdicts.values() {
            if let Verdict::Skipped(skip) = verdict {
                *scenarios.entry(skip).or_default() += 1;
            }
        }
        for (skip, count) in scenarios {
            let obligations = self
                .ledger
                .entries
                .iter()
                .filter(|entry| matches!(&entry.standing, Standing::Skipped(own) if own == skip));
            writeln!(
                out,
                "skipped {}, worth {}: {skip}",
                plural(count, "scenario"),
                plural(obligations.count(), "obligation")
            )?;
        }
        Ok(())
    }
}

fn write_ledger(out: &mut Formatter<'_>, entries: &[Entry]) -> fmt::Result {
    let mut rows: IndexMap<&str, Vec<&Entry>> = IndexMap::new();
    for entry in entries {
        rows.entry(&entry.obligation.group).or_default().push(entry);
    }
    rows.insert("all obligations", entries.iter().collect());
    let count =
        |entries: &[&Entry], label: &str| entries.iter().filter(|entry| entry.standing.label() == label).count();
    let is_shown = |label: &&str| {
        ["met", "failed", "skipped", "without a scenario"].contains(label) || count(&rows["all obligations"], label) > 0
    };
    let columns: Vec<&str> = Standing::LABELS.into_iter().filter(is_shown).collect();
    let width = rows.keys().map(|group| group.chars().count()).max().unwrap_or_default();
    writeln!(out, "{:width$}  {}", entries[0].subject.name(), columns.join("  "))?;
    for (group, entries) in &rows {
        let cells: Vec<String> =
            columns.iter().map(|label| format!("{:>1$}", count(entries, label), label.len())).collect();
        writeln!(out, "{group:width$}  {}", cells.join("  "))?;
    }
    for entry in entries.iter().filter(|entry| !matches!(entry.standing, Standing::Met | Standing::NotRun)) {
        let reason = entry.standing.reason().map(|reason| format!(" ({reason})")).unwrap_or_default();
        writeln!(out, "  {}: {}{reason}", entry.standing.label(), entry.obligation.id)?;
    }
    writeln!(out)
}

fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
