//! Books the scenarios' results against the spec's obligations.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use indexmap::IndexMap;

use crate::obligation::{Obligation, spans_answers};
use crate::outcome::{Answered, Failure, ScenarioResult, Skip, Stop};
use crate::plan::Planned;
use crate::subject::Subject;

/// Where an obligation stands. Of two findings about one obligation, the later variant wins.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    WithoutScenario,
    Unobservable(String),
    NotRun,
    Skipped(Skip),
    Blocked,
    Met,
    Slow,
    Failed,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Passed,
    Failed,
    Skipped(Skip),
}

pub struct Booked {
    pub planned: Rc<Planned>,
    pub verdict: Verdict,
    /// The indexes of all its findings: what stopped it, and answers on the way that break the spec.
    pub findings: Vec<usize>,
    pub answers: Vec<Answered>,
}

/// One wrong answer, told once however many scenarios met it.
pub struct Finding {
    pub scenario: Rc<Planned>,
    pub step: Option<(usize, String)>,
    pub failure: Failure,
    /// The obligations that it fails, the most telling first.
    pub obligations: Vec<String>,
    /// The other scenarios that stopped on the same thing.
    pub repeats: usize,
}

pub struct Entry {
    pub subject: Rc<Subject>,
    pub obligation: Obligation,
    pub standing: Standing,
}

#[derive(Default)]
pub struct Ledger {
    pub entries: Vec<Entry>,
    pub scenarios: IndexMap<String, Booked>,
    pub findings: Vec<Finding>,
    /// Faults of the scenarios themselves, and of cleaning up. None changes the verdict.
    pub warnings: BTreeSet<String>,
    standings: HashMap<String, Standing>,
}

impl Ledger {
    /// With `narrowed`, obligations that none of these scenarios touches are left out.
    pub fn new(
        subjects: &[Rc<Subject>],
        scenarios: &[Rc<Planned>],
        results: &HashMap<String, ScenarioResult>,
        narrowed: bool,
    ) -> Self {
        let mut ledger = Self::default();
        for planned in scenarios {
            for tag in &planned.stale_claims {
                ledger.warnings.insert(format!("{}: @covers:{tag} matches no obligation of the spec", planned.file));
            }
            match results.get(&planned.id) {
                Some(result) => ledger.book(planned, result),
                None => ledger.raise(&planned.claims, if planned.selected { Standing::NotRun } else { Standing::Slow }),
            }
        }
        ledger.book_mismatches(scenarios, results);
        for subject in subjects {
            for obligation in subject.obligations() {
                let standing = match (ledger.standings.remove(&obligation.id), obligation.unobservable) {
                    (Some(standing), _) => standing,
                    (None, _) if narrowed => continue,
                    (None, Some(reason)) => Standing::Unobservable(reason.into()),
                    (None, None) => Standing::WithoutScenario,
                };
                ledger.entries.push(Entry { subject: Rc::clone(subject), obligation, standing });
            }
        }
        ledger
    }

    fn book(&mut self, planned: &Rc<Planned>, result: &ScenarioResult) {
        self.warnings
            .extend(result.clean_up_trouble.iter().map(|trouble| format!("{}: cleaning up: {trouble}", planned.id)));
        let mut findings = Vec::new();
        let verdict = match &result.stop {
            Some(Stop::Failed(failure)) => {
                self.raise(&planned.claims, Standing::Blocked);
                findings.push(self.find(planned, result.stopped_at.clone(), failure, blamed(planned, failure)));
                Verdict::Failed
            }
            Some(Stop::Skipped(skip)) => {
                self.raise(&planned.claims, Standing::Skipped(skip.clone()));
                Verdict::Skipped(skip.clone())
            }
            Some(Stop::Trouble(_)) => return,
            None => {
                self.raise(planned.claims.intersection(&result.evidence), Standing::Met);
                for unproven in planned.claims.difference(&result.evidence) {
                    if result.cut_off {
                        self.raise(
                            [unproven],
                            Standing::Unobservable("the connection closed before the answer".into()),
                        );
                    } else {
                        self.raise([unproven], Standing::WithoutScenario);
                        self.warnings
                            .insert(format!("{} passed without asserting {unproven}, which it claims", planned.id));
                    }
                }
                Verdict::Passed
            }
        };
        self.scenarios.insert(
            planned.id.clone(),
            Booked { planned: Rc::clone(planned), verdict, findings, answers: result.answers.clone() },
        );
    }

    /// A mismatch fails one scenario: the first that claims its obligation, else the first that met it.
    fn book_mismatches(&mut self, scenarios: &[Rc<Planned>], results: &HashMap<String, ScenarioResult>) {
        let mut met: Vec<(&Rc<Planned>, &Failure)> = (scenarios.iter())
            .flat_map(|planned| {
                results
                    .get(&planned.id)
                    .into_iter()
                    .flat_map(|result| &result.mismatches)
                    .map(move |mismatch| (planned, mismatch))
            })
            .collect();
        met.sort_by_key(|(planned, mismatch)| {
            !mismatch.obligation.as_ref().is_some_and(|id| planned.claims.contains(id))
        });
        for (planned, mismatch) in met {
            if !self.findings.iter().any(|finding| finding.failure.obligation == mismatch.obligation) {
                let finding = self.find(planned, None, mismatch, mismatch.obligation.iter().cloned().collect());
                let booked = &mut self.scenarios[&planned.id];
                booked.findings.push(finding);
                booked.verdict = Verdict::Failed;
            }
        }
    }

    /// Returns the finding's index.
    fn find(
        &mut self,
        planned: &Rc<Planned>,
        step: Option<(usize, String)>,
        failure: &Failure,
        obligations: Vec<String>,
    ) -> usize {
        self.raise(&obligations, Standing::Failed);
        let is_twin = |known: &Finding| {
            let same_step = known.scenario.file == planned.file
                && known.step.as_ref().map(|step| step.0) == step.as_ref().map(|step| step.0);
            let same_set_up = known.failure.in_set_up && failure.in_set_up;
            let same_answer = known.failure.expected == failure.expected && known.failure.got == failure.got;
            known.obligations == obligations && (same_set_up || same_step || same_answer)
        };
        if let Some(index) = self.findings.iter().position(is_twin) {
            self.findings[index].repeats += 1;
            return index;
        }
        self.findings.push(Finding {
            scenario: Rc::clone(planned),
            step,
            failure: failure.clone(),
            obligations,
            repeats: 0,
        });
        self.findings.len() - 1
    }

    fn raise<'a>(&mut self, ids: impl IntoIterator<Item = &'a String>, standing: Standing) {
        for id in ids {
            let known = self.standings.entry(id.clone()).or_insert(Standing::WithoutScenario);
            *known = standing.clone().max(known.clone());
        }
    }
}

/// A wrong answer during set-up fails only its own obligation. Later, it also fails the limits
/// and recipes that the scenario is about.
pub fn blamed(planned: &Planned, failure: &Failure) -> Vec<String> {
    let mut blamed: Vec<String> =
        planned.claims.iter().filter(|id| spans_answers(id) && !failure.in_set_up).cloned().collect();
    match &failure.obligation {
        Some(own) if blamed.is_empty() || planned.claims.contains(own) => blamed.push(own.clone()),
        None if blamed.is_empty() && !failure.in_set_up => blamed.extend(planned.claims.iter().cloned()),
        _ => {}
    }
    blamed
}
