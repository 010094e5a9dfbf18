//! What one site holds, and which part of the model answers each route.

use std::collections::BTreeMap;

use bythebook_engine::scenario::OperationSteps;
use serde_json::Value;

use super::call::{Call, Outcome};
use super::changes::Change;
use super::deleted::{Cleared, Removal};
use super::documents::{Document, Tag};
use super::mail::Mail;
use super::people::{KEY, SIGNED_IN, Savers};
use super::room::Unit;
use crate::simple_host::policy::{Declared, Kind, Role};

#[derive(Clone, Default)]
pub struct Site {
    pub now: u64,
    pub state: Document,
    pub names: BTreeMap<&'static str, Name>,
    pub savers: Savers,
    pub limits: BTreeMap<Unit, usize>,
    /// The changes that steps have named.
    pub changes: Vec<Change>,
    pub has_domain: bool,
}

#[derive(Clone, Default)]
pub struct Name {
    pub kind: Kind,
    pub is_declared: bool,
    pub one_per_person: bool,
    /// Whether it is or was private. An undeclared name that is public again may count as Shared or as Submissions.
    pub was_private: bool,
    /// Oldest first, with those that were removed.
    pub items: Vec<Item>,
    /// Personal records by their callers, or Page info under the empty text.
    pub documents: BTreeMap<&'static str, Document>,
    pub cleared: Cleared,
    /// The ETag of a board.
    pub tag: Option<Tag>,
    pub mail: Mail,
}

#[derive(Clone, Default)]
pub struct Item {
    pub name: String,
    pub sender: &'static str,
    /// Without stamps.
    pub data: Value,
    pub is_stamped: bool,
    /// It was added under another kind, so the manual does not say whose own it is.
    pub is_inherited: bool,
    pub removal: Option<Removal>,
    /// How often it was changed, removed or put back.
    pub writes: usize,
    /// The variable with its current version on a board, if a step has read that.
    pub version: Option<String>,
    /// The variable with a version that it has been changed from.
    pub stale_version: Option<String>,
}

impl Site {
    /// The answers to a call, whatever its `Idempotency-Key` and the site's room in bytes.
    pub fn answer(&mut self, call: &Call) -> Option<Outcome> {
        if !call.on.is_empty() && !self.knows(call) {
            return None;
        }
        let outcome = match call.route {
            "state/get" => self.read_state(call),
            "state/put" | "state/patch" => self.write_state(call),
            "data/put" | "data/patch" | "data/delete" => self.write_document(call),
            "data/restore" => self.restore_record(call),
            "data/get" | "collections/list" => self.read(call),
            "data/add" | "collections/append" => self.add(call),
            "items/update" | "collections/update" => self.update(call),
            "items/delete" | "collections/delete" => self.delete(call),
            "items/undo" => self.undo(call),
            _ => self.answer_the_owner(call),
        }?;
        let is_read = call.route == "data/get";
        if let Some(name) = self.names.get_mut(call.place.name).filter(|_| outcome.has_effect && !is_read) {
            name.tag.iter_mut().for_each(Tag::may_have_moved);
        }
        Some(outcome)
    }

    fn answer_the_owner(&mut self, call: &Call) -> Option<Outcome> {
        if call.caller != KEY {
            return (call.caller != SIGNED_IN).then(|| Outcome::refused("4xx"));
        }
        match call.route {
            "data/declare" => self.declare(call),
            "collections/privacy" => self.set_privacy(call),
            "savers/set" => self.savers.set(&call.body),
            "savers/block" => self.block(call),
            "collections/clear" => self.clear(call),
            "collections/restore" => self.restore(call),
            "deleted/restore" => self.restore_all(call),
            "deleted/purge" | "deleted/empty" => self.purge(call),
            "deleted/list" => self.read_deleted(call),
            "state/version" | "state/restore" | "collections/revert" => self.go_back(call),
            "history/clear" => self.clear_history(call),
            "collections/export" => self.export(call),
            "data/list" | "collections/index" => self.overview(call),
            _ => None,
        }
    }

    /// Whether an earlier step has named the item or the change in the call's path.
    fn knows(&self, call: &Call) -> bool {
        self.names.get(call.place.name).is_some_and(|name| name.item(&call.on).is_some())
            || self.changes.iter().any(|change| change.name == call.on && change.of == call.place.name)
    }

    pub fn name(&mut self, call: &Call) -> &mut Name {
        self.names.entry(call.place.name).or_default()
    }

    pub fn advance(&mut self, minutes: u64) {
        self.now += minutes;
        for name in self.names.values_mut() {
            name.mail.advance(self.now);
            name.expire(self.now);
        }
    }

    pub fn bind_domain(&mut self, label: &str) -> Option<OperationSteps> {
        let is_first = !std::mem::replace(&mut self.has_domain, true);
        is_first.then(|| OperationSteps::setting(format!("Given the site \"{label}\" has a domain")))
    }
}

impl Name {
    /// Whether the name's kind lets a caller use a route.
    pub fn access(&self, route: &str, role: Role) -> Option<&'static str> {
        let answer = |kind| Declared { kind, one_per_person: false }.answer(route, role);
        answer(self.kind).filter(|shared| !self.is_reopened() || answer(Kind::Public) == Some(shared))
    }

    /// Whether it was made private and public again, and never given a kind.
    pub fn is_reopened(&self) -> bool {
        self.kind == Kind::Shared && self.was_private
    }

    pub fn is_list(&self) -> bool {
        !matches!(self.kind, Kind::Page | Kind::Personal)
    }

    pub fn is_submissions(&self) -> bool {
        matches!(self.kind, Kind::Private | Kind::Public)
    }

    pub fn live(&self) -> impl DoubleEndedIterator<Item = &Item> {
        self.items.iter().filter(|item| item.is_live())
    }

    pub fn item(&self, name: &str) -> Option<&Item> {
        self.items.iter().find(|item| item.name == name)
    }

    pub fn item_mut(&mut self, name: &str) -> Option<&mut Item> {
        self.items.iter_mut().find(|item| item.name == name)
    }

    /// How many people have a record, or 1 for Page info that is saved.
    pub fn saved_documents(&self) -> usize {
        self.documents.values().filter(|document| document.value.is_some()).count()
    }
}

impl Item {
    pub fn is_live(&self) -> bool {
        self.removal.is_none()
    }

    /// Notes a write, which may or may not move a board item's version.
    pub fn touch(&mut self) {
        self.writes += 1;
        self.version = None;
    }

    pub fn change(&mut self, data: Value) {
        if data != self.data && self.version.is_some() {
            self.stale_version = self.version.take();
        }
        self.data = data;
        self.touch();
    }
}
