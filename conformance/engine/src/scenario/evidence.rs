//! What one scenario has shown so far.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::contract::{Answered, Expected, Fault, ObligationId, Result, ScenarioResult, ServiceUnderTest, Stop};
use crate::wire::Exchange;

pub struct Evidence {
    service: Rc<ServiceUnderTest>,
    /// Limits and recipes that the scenario has read, and that its next assertion will count for.
    consulted: BTreeSet<ObligationId>,
    pub(super) result: ScenarioResult,
}

impl Evidence {
    pub(super) fn new(service: Rc<ServiceUnderTest>) -> Self {
        Self { service, consulted: BTreeSet::new(), result: ScenarioResult::default() }
    }

    /// Checks an answer's status and code, and books it.
    pub fn assert(&mut self, exchange: &Exchange, expected: &Expected) -> Result {
        let accepted = expected.judge(&self.service, exchange)?;
        self.result.cut_off |= exchange.answer.was_cut_off();
        self.result.evidence.extend(accepted.obligation);
        // Any input can draw a 400, so that status alone says nothing of a limit.
        let status = Some(exchange.answer.status).filter(|&status| status != 400);
        for limit in &self.service.spec().limits {
            let states_nothing = limit.quantities.is_empty() && limit.patterns.is_empty() && limit.statuses.is_empty();
            if states_nothing || status.is_some_and(|status| limit.statuses.contains(&status)) {
                self.consulted.insert(self.service.limit_id(&limit.id));
            }
        }
        self.asserted();
        Ok(())
    }

    /// For a call that two rules refuse, where the manual does not say which comes first.
    pub fn assert_unless_preceded(&mut self, exchange: &Exchange, refusal: &str, other: &str) -> Result {
        self.assert(exchange, &Expected::parse(&format!("{refusal} or {other}"))?)?;
        if let Err(Stop::Failed(unseen)) = Expected::parse(refusal)?.judge(&self.service, exchange) {
            self.result.preceded.extend(unseen.obligation);
        }
        Ok(())
    }

    pub fn consult(&mut self, obligation: ObligationId) {
        self.consulted.insert(obligation);
    }

    /// Books an assertion that held.
    pub fn asserted(&mut self) {
        self.result.evidence.append(&mut self.consulted);
    }

    /// Books an obligation that the scenario could not claim beforehand.
    pub fn show(&mut self, obligation: ObligationId) {
        self.result.shown.insert(obligation);
    }

    /// Books the generated checks that the scenario claims.
    pub fn show_checks(&mut self) {
        self.result.shows_its_checks = true;
    }

    /// Fails the scenario without stopping it.
    pub fn add_mismatch(&mut self, exchange: &Exchange, fault: Fault) {
        let obligation = fault.obligation.clone().or_else(|| self.service.obligation_of(exchange));
        let mut known = self.result.mismatches.iter();
        if !known.any(|known| known.detail.as_ref() == Some(&fault.detail) && known.obligation == obligation) {
            self.result.mismatches.push(self.service.mismatch(exchange, fault));
        }
    }

    /// Keeps a status for the access grids of the reports, and for what `explore` has reached.
    pub fn note_answer(&mut self, exchange: &Exchange, as_expected: bool) {
        let (route, code) = (exchange.call.route.clone(), self.service.code_of(&exchange.answer));
        self.result.answers.push(Answered { route, status: exchange.answer.status, code, as_expected });
    }
}
