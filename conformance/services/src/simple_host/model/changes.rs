//! The histories of the state, of a name and of a Personal record, and going back to before a change.

use serde_json::Value;

use super::call::{Call, Outcome};
use super::deleted::is_kept;
use super::documents::Tag;
use super::people::KEY;
use super::site::Site;
use crate::simple_host::policy::Role;

#[derive(Clone)]
pub struct Change {
    pub name: String,
    /// The name that was changed, or empty for the state.
    pub of: &'static str,
    pub earlier: Earlier,
    at: u64,
    is_cleared: bool,
}

/// What was there before a change.
#[derive(Clone)]
pub enum Earlier {
    State(Value),
    /// Page info has no person.
    Document {
        person: &'static str,
        value: Value,
    },
    /// The data before an edit, or none for a removal. `writes` is the item's count just after the change.
    Item {
        name: String,
        data: Option<Value>,
        writes: usize,
    },
}

impl Change {
    /// Who undoes it, and through which route.
    pub fn undone_by(&self) -> (&'static str, &'static str) {
        match self.earlier {
            Earlier::State(_) => (KEY, "state/restore"),
            Earlier::Document { person, .. } if !person.is_empty() => (person, "data/restore"),
            _ => (KEY, "collections/revert"),
        }
    }
}

impl Site {
    /// Adds the steps that find the call's change in its history, and name it.
    pub fn watch(&mut self, call: &Call, earlier: Option<Earlier>, mut outcome: Outcome) -> Outcome {
        // Only a restore of the state is promised to be a change itself.
        let is_listed = !matches!(call.route, "data/restore" | "collections/revert");
        let Some(earlier) = earlier.filter(|_| call.is_watched && is_listed) else { return outcome };
        let name = format!("change{}", call.turn);
        let change = Change { name, of: call.place.name, earlier, at: self.now, is_cleared: false };
        let (who, route) = match change.undone_by() {
            (_, "state/restore") => (KEY.into(), "state/history"),
            (_, "data/restore") => (call.who(self.has_domain), "data/history"),
            _ => (KEY.into(), "collections/history"),
        };
        outcome.before.push(format!("Given {who} has looked at {route} on {}", call.place));
        outcome.after.push(format!("Then {who} sees a new change \"{}\" in {route} on {}", change.name, call.place));
        self.changes.push(change);
        outcome
    }

    /// For a name whose earlier changes may no longer apply.
    pub fn forget_changes(&mut self, call: &Call) {
        self.changes.retain(|change| change.of != call.place.name);
    }

    pub fn restore_record(&mut self, call: &Call) -> Option<Outcome> {
        let may_save = matches!(self.savers.role(call.caller)?, Role::Visitor | Role::OwnerSession);
        let is_own = self.changes.iter().any(|change| change.name == call.on && change.undone_by().0 == call.caller);
        (may_save && is_own).then(|| self.go_back(call))?
    }

    pub fn go_back(&mut self, call: &Call) -> Option<Outcome> {
        let change = self.changes.iter().find(|change| change.name == call.on)?.clone();
        if change.is_cleared || !is_kept(self.now - change.at)? {
            return Some(Outcome::refused("4xx"));
        }
        match change.earlier {
            Earlier::State(state) if call.route == "state/version" => {
                Some(Outcome::shown().and(format!("some part of the answer is {state}")))
            }
            Earlier::State(state) => Some(self.save_state(call, state)),
            Earlier::Document { person, value } => {
                let is_newcomer = self.name(call).documents.get(person)?.value.is_none();
                (!is_newcomer || !self.is_full(call)?).then(|| self.save_document(call, person, Some(value)))
            }
            Earlier::Item { name, data, writes } => {
                let item = self.name(call).item_mut(&name)?;
                match data {
                    _ if item.removal.is_some_and(|removal| removal.is_final) => Some(Outcome::ignored()),
                    // The manual does not say what becomes of the item's later changes.
                    _ if item.writes != writes => None,
                    Some(data) => {
                        item.change(data);
                        Some(Outcome::saved())
                    }
                    None => self.restore_item(call, &name),
                }
            }
        }
    }

    /// The manual speaks of this under the state, so the histories of names may go with it or stay.
    pub fn clear_history(&mut self, call: &Call) -> Option<Outcome> {
        if call.body["confirm"] != format!("${{{}.name}}", call.place.site) {
            return Some(Outcome::refused("4xx"));
        }
        self.changes.retain(|change| change.of.is_empty());
        self.changes.iter_mut().for_each(|change| change.is_cleared = true);
        let tags = self.names.values_mut().flat_map(|name| &mut name.tag).chain(&mut self.state.tag);
        tags.for_each(Tag::may_have_moved);
        Some(Outcome::saved())
    }
}
