//! What goes beyond one collection: the clock, the usage, the allowance and exports.

use std::collections::BTreeSet;

use bythebook_engine::scenario::OperationSteps;
use serde_json::json;

use super::collections::{MARGIN, RETENTION};
use super::project::{Project, Status};
use super::{DAY, HOUR, PROJECTS, Projects, accepted, answered};
use crate::explore::enumeration;
use crate::sch3ma::callers::SECRET_KEY;
use crate::sch3ma::definition::TITLE;

const EXPORT_GAP: u64 = HOUR;
/// A grant and two new identities, if a service counts those as records.
const MOST_PER_CALL: usize = 3;

impl Projects {
    /// A deleted record may be purged once its time is over, so that time must not come while others refer to it.
    pub(super) fn advance_clock(&mut self, account: usize, minutes: u64) -> Option<OperationSteps> {
        let has_effects =
            |project: &Project| project.lapsing(minutes).iter().any(|name| !project.referrers(name).is_empty());
        if self.of_account(account).any(has_effects) {
            return None;
        }
        for (project, (.., owner)) in self.projects.iter_mut().zip(PROJECTS) {
            project.clock_jumps += 1;
            if owner == account {
                project.lapsing(minutes).iter().for_each(|name| project.set_status(name, Status::Lapsed));
                project.now += minutes;
            }
        }
        let (unit, name) = [(DAY, "day"), (HOUR, "hour"), (1, "minute")]
            .into_iter()
            .find(|(unit, _)| minutes.is_multiple_of(*unit))?;
        let clock = if account == 0 { "the clock" } else { "stranger's clock" };
        let plural = if minutes == unit { "" } else { "s" };
        Some(OperationSteps::setting(format!("Given {clock} advances by {} {name}{plural}", minutes / unit)))
    }

    pub(super) fn read_usage(&self, index: usize) -> OperationSteps {
        let steps = answered(SECRET_KEY, "usage/get", "2xx")
            .and(format!("Then the result's project.records is one of {}", json!(self.projects[index].meter())))
            .and(format!("Then the result's account.records is one of {}", json!(self.account_meter(index))));
        match self.allowances[PROJECTS[index].2] {
            Some(records) => steps.and(format!("Then the result's allowance.records is {records}")),
            None => steps,
        }
    }

    pub(super) fn allow(&mut self, index: usize, records: usize) -> OperationSteps {
        self.allowances[PROJECTS[index].2] = Some(records);
        OperationSteps::setting(format!("Given the account may hold {records} records"))
    }

    /// Whether the project's account has used up its allowance. `None` if that depends on what counts as a record.
    pub(super) fn is_full(&self, index: usize) -> Option<bool> {
        let Some(allowance) = self.allowances[PROJECTS[index].2] else { return Some(false) };
        let meter = self.account_meter(index);
        let is_full = *meter.first()? >= allowance;
        (is_full || *meter.last()? < allowance).then_some(is_full)
    }

    /// Whether one call could use up the allowance.
    pub(super) fn is_nearly_full(&self, index: usize) -> bool {
        let is_within_reach =
            |allowance| self.account_meter(index).iter().any(|used| used + MOST_PER_CALL >= allowance);
        self.allowances[PROJECTS[index].2].is_some_and(is_within_reach)
    }

    /// The numbers of records that the project's account may be said to hold.
    pub(super) fn account_meter(&self, index: usize) -> BTreeSet<usize> {
        self.of_account(PROJECTS[index].2).fold([0].into(), |total, project| sums(&total, &project.meter()))
    }

    fn of_account(&self, account: usize) -> impl Iterator<Item = &Project> {
        self.projects.iter().zip(PROJECTS).filter(move |(_, (.., owner))| *owner == account).map(|(project, _)| project)
    }
}

impl Project {
    pub fn export(&mut self) -> Option<OperationSteps> {
        match self.exported_at.map(|at| self.now - at) {
            Some(age) if age < EXPORT_GAP - MARGIN => {
                return Some(answered(SECRET_KEY, "export/create with {}", "429 rate_limited"));
            }
            Some(age) if age < EXPORT_GAP + MARGIN => return None,
            _ => self.exported_at = Some(self.now),
        }
        let held = self
            .records
            .iter()
            .filter(|(_, record)| self.can_read(SECRET_KEY, record) && !record.cells[TITLE].is_null());
        let names = Vec::from_iter(held.map(|(name, _)| name.as_str()));
        let mut steps = accepted(SECRET_KEY, "export/create with {}").and("Then the answer is an archive".into());
        steps.full.extend(names.first().map(|_| format!("Then the archive holds the records {}", enumeration(&names))));
        Some(steps.and("Then the archive holds no secret".into()))
    }

    /// Live records count and purged ones do not. Deleted records, identities and grants may.
    fn meter(&self) -> BTreeSet<usize> {
        let live = self.records.values().filter(|record| self.can_read(SECRET_KEY, record)).count();
        let stored = self.records.values().filter(|record| record.status != Status::Purged).count();
        let others = match self.grants.len() + self.erased.len() {
            0 => [0, self.visitors.len()].into(),
            _ => (0..=self.visitors.len() + self.grants.len()).collect(),
        };
        sums(&(live..=stored).collect(), &others)
    }

    /// The deleted records whose time may be over after this many more minutes.
    fn lapsing(&self, minutes: u64) -> Vec<String> {
        let is_over = |status| matches!(status, Status::Deleted { at } if self.now + minutes - at > RETENTION - MARGIN);
        self.records.iter().filter(|(_, record)| is_over(record.status)).map(|(name, _)| name.clone()).collect()
    }
}

fn sums(left: &BTreeSet<usize>, right: &BTreeSet<usize>) -> BTreeSet<usize> {
    left.iter().flat_map(|left| right.iter().map(move |right| left + right)).collect()
}
