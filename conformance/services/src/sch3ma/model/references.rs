//! What a write to one record does to those that it refers to, and a purge to those that refer to it.

use serde_json::Value;

use super::project::{Project, Status, target};
use crate::sch3ma::callers::SECRET_KEY;

impl Project {
    /// `None` for a purge that reaches a deleted record, or that goes on beyond the records that refer to this one.
    pub fn is_restricted(&self, name: &str) -> Option<bool> {
        let referrers = self.referrers(name);
        let with = |action: &'static str| {
            referrers.iter().filter(move |(.., field)| field["on_delete"] == action).map(|(name, ..)| *name)
        };
        let is_live = |name: &String| self.can_read(SECRET_KEY, &self.records[name]);
        // The manual does not say whether a record that the purge would destroy can refuse it.
        let destroyed = self.destroyed_with(name);
        if with("restrict").any(|holder| is_live(holder) && !destroyed.contains(&holder.as_str())) {
            return Some(true);
        }
        let is_plain = referrers.iter().all(|(name, ..)| is_live(name))
            && with("cascade").all(|name| self.referrers(name).is_empty());
        (is_plain && with("restrict").next().is_none()).then_some(false)
    }

    /// The record, and all that a chain of cascades leads to from it.
    fn destroyed_with<'a>(&'a self, name: &'a str) -> Vec<&'a str> {
        let (mut destroyed, mut visited) = (vec![name], 0);
        while let Some(next) = destroyed.get(visited) {
            for (referrer, _, field) in self.referrers(next) {
                if field["on_delete"] == "cascade" && !destroyed.contains(&referrer.as_str()) {
                    destroyed.push(referrer);
                }
            }
            visited += 1;
        }
        destroyed
    }

    pub fn purge(&mut self, name: &str) {
        let referrers = self.referrers(name).into_iter();
        let effects = referrers.map(|(referrer, field, definition)| {
            (referrer.clone(), field.clone(), definition["on_delete"] == "cascade")
        });
        for (referrer, field, cascades) in Vec::from_iter(effects) {
            if cascades {
                self.set_status(&referrer, Status::Purged);
            } else {
                self.touch(&referrer);
                self.records[&referrer].cells[field] = Value::Null;
                self.records[&referrer].is_version_exact = false;
            }
        }
        self.set_status(name, Status::Purged);
    }

    pub fn set_status(&mut self, name: &str, status: Status) {
        self.records[name].status = status;
        self.touch(name);
    }

    /// Any write to a record may touch others, and a touch may add to their versions. Returns their names.
    pub fn touch(&mut self, name: &str) -> Vec<String> {
        let record = &self.records[name];
        let touching = self.collections[record.collection].references().filter(|(_, field)| field["touch"] == true);
        let others = Vec::from_iter(touching.filter_map(|(field, _)| target(&record.cells[field])).map(str::to_owned));
        others.iter().for_each(|other| self.records[other].is_version_exact = false);
        others
    }
}
