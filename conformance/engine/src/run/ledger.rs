//! Books the scenarios' results against the spec's obligations.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use indexmap::IndexMap;

use super::{Plan, Planned};
use crate::contract::{
    Answered, Aspect, Failure, Obligation, ObligationId, ScenarioResult, ServiceUnderTest, Skip, Stop, Transcript,
};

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
    pub first_attempt: Option<Failure>,
}

/// One wrong answer, told once however many scenarios met it.
pub struct Finding {
    pub scenario: Rc<Planned>,
    pub step: Option<(usize, String)>,
    pub failure: Failure,
    /// The obligations that it fails, the most telling first.
    pub obligations: Vec<ObligationId>,
    /// The other scenarios that stopped on the same thing.
    pub repeats: usize,
    /// It is the audit's, about an obligation that an earlier finding has failed in another way.
    pub is_further: bool,
}

pub struct Entry {
    pub service: Rc<ServiceUnderTest>,
    pub obligation: Obligation,
    pub standing: Standing,
    pub proof: Option<Proof>,
}

/// The first scenario that showed an obligation, and its exchanges if the run kept them.
pub struct Proof {
    pub scenario: Rc<Planned>,
    pub exchanges: Vec<Transcript>,
}

#[derive(Default)]
pub struct Ledger {
    pub entries: Vec<Entry>,
    pub scenarios: IndexMap<String, Booked>,
    pub findings: Vec<Finding>,
    /// Faults of the scenarios themselves. None changes the verdict.
    pub warnings: BTreeSet<String>,
    /// What the run made and could not delete.
    pub leftovers: Vec<String>,
    standings: HashMap<ObligationId, Standing>,
    proofs: HashMap<ObligationId, Proof>,
}

impl Finding {
    /// What stopped a scenario, and then each answer on the way that breaks the spec.
    pub fn all_of(planned: &Rc<Planned>, result: &ScenarioResult) -> Vec<Self> {
        let finding = |step, failure: &Failure, obligations| Self {
            scenario: Rc::clone(planned),
            step,
            failure: failure.clone(),
            obligations,
            repeats: 0,
            is_further: false,
        };
        let stopped = match &result.stop {
            Some(Stop::Failed(failure)) => Some(finding(result.stopped_at.clone(), failure, blamed(planned, failure))),
            _ => None,
        };
        let mismatches = result
            .mismatches
            .iter()
            .map(|mismatch| finding(None, mismatch, Vec::from_iter(mismatch.obligation.clone())));
        stopped.into_iter().chain(mismatches).collect()
    }

    /// Whether the audit objects to the same thing in the same answer as the step did.
    fn restates(&self, stop: &Self) -> bool {
        let (audit, step) = (&self.failure, &stop.failure);
        let is_about_the_same_part = (audit.is_about_the_status || audit.line.is_some()) && audit.got == step.got;
        audit.sent_at == step.sent_at && (audit.expected == step.expected || is_about_the_same_part)
    }

    /// For a finding of the audit: its obligation and what is wrong, whichever scenario met it.
    pub fn mismatch_id(&self) -> Option<String> {
        Some(format!("{}~{}", self.failure.obligation.as_ref()?, self.failure.detail.as_ref()?))
    }
}

impl Ledger {
    /// With `narrowed`, obligations that none of the plan's scenarios touches are left out.
    pub fn new(plan: &Plan, results: &HashMap<String, ScenarioResult>, narrowed: bool) -> Self {
        let mut ledger = Self::default();
        let (mut mismatches, mut told) = (Vec::new(), HashSet::new());
        for planned in &plan.scenarios {
            for tag in &planned.stale_claims {
                ledger.warnings.insert(format!("{}: @covers:{tag} matches no obligation of the spec", planned.file));
            }
            let Some(result) = results.get(&planned.id) else {
                ledger.raise(&planned.claims, if planned.selected { Standing::NotRun } else { Standing::Slow });
                continue;
            };
            let (stopped, audited): (Vec<_>, Vec<_>) =
                Finding::all_of(planned, result).into_iter().partition(|finding| finding.step.is_some());
            mismatches.extend(audited.into_iter().filter(|found| !stopped.iter().any(|stop| found.restates(stop))));
            ledger.book(planned, result, stopped);
        }
        // A mismatch fails one scenario: the first that claims its obligation, else the first that met it.
        mismatches.sort_by_key(|mismatch| !mismatch.obligations.iter().any(|id| mismatch.scenario.claims.contains(id)));
        for mismatch in
            mismatches.into_iter().filter(|mismatch| mismatch.mismatch_id().is_none_or(|id| told.insert(id)))
        {
            ledger.book_mismatch(mismatch);
        }
        for (service, obligation) in &plan.obligations {
            let standing = match (ledger.standings.remove(&obligation.id), &obligation.unobservable) {
                (Some(standing), _) => standing,
                (None, _) if narrowed || obligation.is_optional => continue,
                (None, Some(reason)) => Standing::Unobservable(reason.clone()),
                (None, None) => Standing::WithoutScenario,
            };
            let proof = ledger.proofs.remove(&obligation.id);
            ledger.entries.push(Entry { service: Rc::clone(service), obligation: obligation.clone(), standing, proof });
        }
        ledger
    }

    fn book(&mut self, planned: &Rc<Planned>, result: &ScenarioResult, stopped: Vec<Finding>) {
        self.leftovers
            .extend(result.leftovers.iter().map(|leftover| format!("{}: cleaning up: {leftover}", planned.id)));
        let verdict = match &result.stop {
            Some(Stop::Failed(_)) => {
                self.raise(&planned.claims, Standing::Blocked);
                Verdict::Failed
            }
            Some(Stop::Skipped(skip)) => {
                self.raise(&planned.claims, Standing::Skipped(skip.clone()));
                Verdict::Skipped(skip.clone())
            }
            Some(Stop::Script(_) | Stop::Harness(_)) => return,
            None => {
                self.book_pass(planned, result);
                Verdict::Passed
            }
        };
        let findings = stopped.into_iter().map(|finding| self.add_stop(finding)).collect();
        let (answers, first_attempt) = (result.answers.clone(), result.first_attempt.clone());
        self.scenarios.insert(
            planned.id.clone(),
            Booked { planned: Rc::clone(planned), verdict, findings, answers, first_attempt },
        );
    }

    fn book_pass(&mut self, planned: &Rc<Planned>, result: &ScenarioResult) {
        let is_a_check = |id: &&ObligationId| result.shows_its_checks && matches!(id.aspect(), Some(Aspect::Check(_)));
        let checks = planned.claims.iter().filter(is_a_check);
        for id in planned.claims.intersection(&result.evidence).chain(&result.shown).chain(checks) {
            self.raise([id], Standing::Met);
            let exchanges =
                || result.transcripts.get(id).map_or_else(|| result.last_transcripts.clone(), |own| vec![own.clone()]);
            self.proofs
                .entry(id.clone())
                .or_insert_with(|| Proof { scenario: Rc::clone(planned), exchanges: exchanges() });
        }
        for unproven in
            planned.claims.difference(&result.evidence).filter(|id| !result.shown.contains(id) && !is_a_check(id))
        {
            if result.cut_off {
                self.raise([unproven], Standing::Unobservable("the connection closed before the answer".into()));
                continue;
            }
            if result.preceded.contains(unproven) {
                self.raise([unproven], Standing::Unobservable("another rule refuses the same call first".into()));
                continue;
            }
            self.raise([unproven], Standing::WithoutScenario);
            // A generated scenario claims each row that its refusal could be, and shows one of them.
            if !result.shows_its_checks {
                self.warnings.insert(format!("{} passed without asserting {unproven}, which it claims", planned.id));
            }
        }
    }

    /// Returns the finding's index.
    fn add_stop(&mut self, finding: Finding) -> usize {
        self.raise(&finding.obligations, Standing::Failed);
        let line = |finding: &Finding| finding.step.as_ref().map(|(line, _)| *line);
        let is_twin = |known: &Finding| {
            let same_step = known.scenario.file == finding.scenario.file && line(known) == line(&finding);
            let same_set_up = known.failure.in_set_up && finding.failure.in_set_up;
            let same_answer =
                known.failure.expected == finding.failure.expected && known.failure.got == finding.failure.got;
            known.obligations == finding.obligations && (same_set_up || same_step || same_answer)
        };
        if let Some(index) = self.findings.iter().position(is_twin) {
            self.findings[index].repeats += 1;
            return index;
        }
        self.findings.push(finding);
        self.findings.len() - 1
    }

    fn book_mismatch(&mut self, mut mismatch: Finding) {
        mismatch.is_further = mismatch.obligations.iter().any(|id| self.standings.get(id) == Some(&Standing::Failed));
        self.raise(&mismatch.obligations, Standing::Failed);
        let Some(booked) = self.scenarios.get_mut(&mismatch.scenario.id) else { return };
        booked.findings.push(self.findings.len());
        booked.verdict = Verdict::Failed;
        self.findings.push(mismatch);
    }

    fn raise<'a>(&mut self, ids: impl IntoIterator<Item = &'a ObligationId>, standing: Standing) {
        for id in ids {
            let known = self.standings.entry(id.clone()).or_insert(Standing::WithoutScenario);
            *known = standing.clone().max(known.clone());
        }
    }
}

/// A wrong answer during set-up fails only its own obligation. Later, it also fails the limits
/// and recipes that the scenario is about.
fn blamed(planned: &Planned, failure: &Failure) -> Vec<ObligationId> {
    let mut blamed: Vec<_> =
        planned.claims.iter().filter(|id| id.spans_answers() && !failure.in_set_up).cloned().collect();
    match &failure.obligation {
        Some(own) if blamed.is_empty() || planned.claims.contains(own) => blamed.push(own.clone()),
        None if blamed.is_empty() && !failure.in_set_up => blamed.extend(planned.claims.iter().cloned()),
        _ => {}
    }
    blamed
}
