//! The steps that follow each write with a look at the payer's usage.

use std::collections::BTreeSet;

use bythebook_engine::scenario::OperationSteps;

use super::Databases;
use crate::explore::enumeration;
use crate::pilely::explore::{Size, person};

/// What is known of one person's usage.
#[derive(Default)]
pub struct Meter {
    /// Whether background work may change the usage at any moment, as it does after `sorts/set`.
    is_unsettled: bool,
    /// The records that such work may have touched. What they take is known only in sum.
    pooled: BTreeSet<String>,
}

impl Databases {
    pub(super) fn note_usage(&mut self, of: &'static str) -> Option<OperationSteps> {
        if self.meters.contains_key(of) || self.records.values().any(|record| record.table.app.owner() == of) {
            return None;
        }
        self.meters.insert(of, Meter::default());
        Some(OperationSteps::setting(format!("Given {}'s usage is noted", person(of))))
    }

    pub(super) fn is_usage_known(&self, of: &str) -> bool {
        self.meters.get(of).is_some_and(|meter| !meter.is_unsettled)
    }

    pub(super) fn is_usage_unsettled(&self, of: &str) -> bool {
        self.meters.get(of).is_some_and(|meter| meter.is_unsettled)
    }

    pub(super) fn unchanged_usage(&self, of: &'static str) -> Option<String> {
        self.is_usage_known(of).then(|| format!("Then {}'s usage is as noted", person(of)))
    }

    /// The step after a create or an update.
    pub(super) fn written_usage(
        &mut self,
        of: &'static str,
        record: &str,
        growth: Size,
        has_file: bool,
    ) -> Option<String> {
        let meter = self.meters.get_mut(of)?;
        if meter.is_unsettled {
            meter.pooled.insert(record.into());
            return None;
        }
        Some(moved(of, record, growth, has_file))
    }

    /// The step after these records were deleted, which took `size`.
    pub(super) fn freed_usage(&mut self, of: &'static str, records: &[String], size: Size) -> Option<String> {
        let has_file = records.iter().any(|name| !self.records[name].files.is_empty());
        let meter = self.meters.get_mut(of)?;
        if records.is_empty() {
            return self.unchanged_usage(of);
        }
        if !meter.is_unsettled && records.iter().all(|name| !meter.pooled.contains(name)) {
            return Some(no_longer_counts(of, records));
        }
        meter.pooled.extend(records.iter().cloned());
        if meter.is_unsettled { None } else { self.pool_step(of, -size, has_file) }
    }

    /// Background work may now change what these records take.
    pub(super) fn unsettle_usage(&mut self, of: &str, records: Vec<String>) {
        if let Some(meter) = self.meters.get_mut(of) {
            meter.is_unsettled = true;
            meter.pooled.extend(records);
        }
    }

    /// The step after all background work is done.
    pub(super) fn settled_usage(&mut self, of: &'static str) -> Option<String> {
        let was_unsettled = std::mem::take(&mut self.meters.get_mut(of)?.is_unsettled);
        was_unsettled.then(|| self.pool_step(of, Size::default(), true)).flatten().or(self.unchanged_usage(of))
    }

    /// Once the last pooled record has gone, all that they took together has to be free again.
    fn pool_step(&mut self, of: &'static str, growth: Size, has_file: bool) -> Option<String> {
        let pooled = &mut self.meters.get_mut(of)?.pooled;
        let first = pooled.first()?.clone();
        Some(if pooled.iter().all(|name| self.records[name].is_deleted) {
            no_longer_counts(of, &Vec::from_iter(std::mem::take(pooled)))
        } else {
            moved(of, &first, growth, has_file)
        })
    }
}

fn moved(of: &'static str, record: &str, growth: Size, has_file: bool) -> String {
    let (verb, amount) = match growth {
        _ if growth.min > 0 => ("risen", Some(growth)),
        _ if growth.max < 0 => ("fallen", Some(-growth)),
        _ => ("moved", None),
    };
    let detail = match amount {
        _ if has_file => " and its files".into(),
        Some(Size { min, max }) => format!(" by the worth of {min} to {max} bytes"),
        None => String::new(),
    };
    format!("Then {}'s usage has {verb} for {record}{detail}", person(of))
}

fn no_longer_counts(of: &'static str, records: &[String]) -> String {
    let names = Vec::from_iter(records.iter().map(String::as_str));
    format!("Then {}'s usage no longer counts {}", person(of), enumeration(&names))
}
