//! The operations on a whole account: its allowance, its clock, its email and its background work.

use bythebook_engine::scenario::OperationSteps;

use super::{App, Databases, TableId, WATCHED};
use crate::pilely::explore::{Allowance, Change, HOUR, MINUTE, person};

/// The step that waits for sorts advances the clock a minute at a time, and gives up before this.
const SORT_WAIT: u64 = 30 * MINUTE;

impl Databases {
    pub(super) fn change_platform(&mut self, change: &Change) -> Option<OperationSteps> {
        match *change {
            // An allowance is set from the usage, so that has to stand still.
            Change::Allowance { of, allowance } if allowance != Allowance::Lifted => {
                let can_be_set = self.is_usage_known(of) && self.records_paid_by(of).next().is_some();
                can_be_set.then(|| self.platform.apply(change))?
            }
            Change::Clock { of, .. } => {
                let mut steps = self.platform.apply(change)?;
                steps.full.extend(self.unchanged_usage(of).into_iter().chain(self.email_step(of)));
                Some(steps)
            }
            _ => self.platform.apply(change),
        }
    }

    pub(super) fn add_email_account(&mut self, app: App) -> Option<OperationSteps> {
        let step = format!("Given {} has an email account", app.words());
        self.email_accounts.insert(app).then(|| OperationSteps::setting(step))
    }

    pub(super) fn await_sorts(&mut self, id: &TableId) -> Option<OperationSteps> {
        let (words, account) = (self.table_words(id), self.platform.account_mut(id.app.owner()));
        let table = self.tables.get_mut(id).filter(|table| table.is_building() && !table.is_deleted)?;
        if account.shuts_others_out() {
            return None;
        }
        table.sorts.values_mut().for_each(|is_ready| *is_ready = true);
        account.advance(MINUTE, SORT_WAIT);
        Some(OperationSteps::setting(format!("Given the sorts of {words} have become ready")))
    }

    pub(super) fn settle(&mut self, of: &'static str, hours: u64) -> Option<OperationSteps> {
        if self.platform.account(of).shuts_others_out() {
            return None;
        }
        let mut steps = self.platform.apply(&Change::Clock { of, ms: hours * HOUR })?;
        for id in Vec::from_iter(self.tables.keys().filter(|id| id.app.owner() == of).cloned()) {
            steps = steps.and_always(self.await_sorts(&id).into_iter().flat_map(|steps| steps.full));
        }
        steps.full.extend(self.removed_file_steps(of));
        steps = steps.and_always(self.settled_usage(of));
        steps.full.extend(self.email_step(of));
        Some(steps)
    }

    /// The audit writes a record of its own, so no account may be restricted.
    pub(super) fn audit(&self) -> Option<OperationSteps> {
        let mut accounts = WATCHED.into_iter().map(|name| self.platform.account(name));
        let is_open = accounts.all(|account| !account.is_limited() && !account.traffic_used_up);
        is_open.then(|| OperationSteps::looking("Then nothing else was written".into()))
    }

    fn email_step(&self, of: &'static str) -> Option<String> {
        let has_email = self.email_accounts.iter().any(|app| app.owner() == of);
        has_email.then(|| format!("Then {}'s emails report the new rows", person(of)))
    }
}
