//! Recently deleted: clearing a name, bringing items back, removing them for good, and their expiry.

use serde_json::{Value, json};

use super::call::{Call, Outcome};
use super::changes::Earlier;
use super::documents::Tag;
use super::site::{Item, Name, Site};
use super::{DAY, HOUR};
use crate::simple_host::policy::{Kind, Role};

/// What an episode may take in real time, which adds to every age.
const REAL_MINUTES: u64 = 2;

#[derive(Clone, Copy)]
pub struct Removal {
    /// The visitor who removed it, or `None` for the owner's routes.
    pub by: Option<&'static str>,
    pub at: u64,
    /// It has expired, or was removed for good.
    pub is_final: bool,
}

/// The Personal records that the owner's clear took.
#[derive(Clone, Default)]
pub struct Cleared {
    records: Vec<(&'static str, Value)>,
    at: u64,
    /// After a second clear, or a new record of the same person, the manual does not say what a restore does.
    is_unclear: bool,
}

/// Whether history or a deleted item of this age is still there. A service may take a day or two to remove it.
pub fn is_kept(age: u64) -> Option<bool> {
    is_within(age, 30 * DAY - HOUR, 32 * DAY - HOUR)
}

fn is_within(age: u64, surely_until: u64, surely_not_from: u64) -> Option<bool> {
    if age <= surely_until { Some(true) } else { (age >= surely_not_from).then_some(false) }
}

/// Whether a restore of many takes what was removed this long ago.
fn is_in_window(age: u64, body: &Value) -> Option<bool> {
    let window = body["within_minutes"].as_u64();
    let is_inside =
        window.map_or(Some(true), |window| is_within(age + REAL_MINUTES, window, window + REAL_MINUTES + 1))?;
    if is_inside { is_kept(age) } else { Some(false) }
}

impl Removal {
    pub fn new(by: Option<&'static str>, at: u64) -> Self {
        Self { by, at, is_final: false }
    }
}

impl Cleared {
    pub fn is_empty(&self) -> bool {
        self.records.is_empty() && !self.is_unclear
    }

    pub fn note_save(&mut self, person: &str) {
        self.is_unclear |= self.records.iter().any(|(cleared, _)| *cleared == person);
    }
}

impl Name {
    /// The items that may still be in Recently deleted.
    pub fn deleted(&self) -> impl Iterator<Item = (&Item, Removal)> {
        self.items.iter().filter_map(|item| Some((item, item.removal.filter(|removal| !removal.is_final)?)))
    }

    pub fn remove(&mut self, name: &str, removal: Removal) -> Option<Earlier> {
        self.mail.forget(name);
        let item = self.item_mut(name)?;
        item.removal = Some(removal);
        item.touch();
        Some(Earlier::Item { name: name.into(), data: None, writes: item.writes })
    }

    pub fn expire(&mut self, now: u64) {
        for removal in self.items.iter_mut().filter_map(|item| item.removal.as_mut()) {
            if !removal.is_final && is_kept(now - removal.at) != Some(true) {
                removal.is_final = is_kept(now - removal.at).is_some();
                self.tag.iter_mut().for_each(Tag::may_have_moved);
            }
        }
    }

    fn put_back(&mut self, name: &str) -> Option<Outcome> {
        let item = self.item_mut(name)?;
        item.removal = None;
        item.touch();
        Some(Outcome::saved())
    }
}

impl Site {
    pub fn undo(&mut self, call: &Call) -> Option<Outcome> {
        let (role, now, is_full) = (self.savers.role(call.caller)?, self.now, self.is_full(call)?);
        let name = self.name(call);
        let item = name.item(&call.on).filter(|item| !item.is_inherited && role == Role::Visitor)?;
        let removal = item.removal.filter(|_| name.kind != Kind::Shared)?;
        let is_in_time = match name.kind {
            Kind::Board => is_within(now - removal.at, 1, 2 * HOUR),
            _ => is_within(now - removal.at, 10 - REAL_MINUTES, 11),
        };
        if removal.is_final || is_full || !name.rivals(item.sender)?.is_empty() {
            Some(Outcome::refused("4xx"))
        } else if removal.by != Some(call.caller) {
            Some(Outcome::refused(if name.kind == Kind::Board { "4xx" } else { "404 or 409 undo_expired" }))
        } else if is_in_time? {
            name.put_back(&call.on)
        } else {
            is_kept(now - removal.at).map(|_| Outcome::refused("409 undo_expired"))
        }
    }

    pub fn restore(&mut self, call: &Call) -> Option<Outcome> {
        match self.name(call).item(&call.on)?.removal {
            None => Some(Outcome::ignored()),
            Some(Removal { is_final: true, .. }) => Some(Outcome::refused("4xx")),
            Some(_) => self.restore_item(call, &call.on),
        }
    }

    /// The owner brings back an item that is in Recently deleted.
    pub fn restore_item(&mut self, call: &Call, item: &str) -> Option<Outcome> {
        let (now, is_full) = (self.now, self.is_full(call)?);
        let name = self.name(call);
        let Item { sender, removal, .. } = *name.item(item)?;
        if is_full {
            return (name.kind == Kind::Board).then(Outcome::ignored);
        }
        (is_kept(now - removal?.at)? && name.rivals(sender)?.is_empty()).then(|| name.put_back(item))?
    }

    pub fn restore_all(&mut self, call: &Call) -> Option<Outcome> {
        let now = self.now;
        let name = Some(self.name(call)).filter(|_| call.body["all"] == true)?;
        match name.kind {
            Kind::Page => return None,
            Kind::Personal => return self.restore_records(call),
            Kind::Board if call.body["within_minutes"].is_null() => return Some(Outcome::refused("4xx")),
            _ => {}
        }
        let mut items = Vec::new();
        for (item, removal) in name.deleted() {
            if is_in_window(now - removal.at, &call.body)? {
                // The route undoes a clear, and may leave an entry that its sender withdrew.
                let is_withdrawn = removal.by.is_some() && (name.kind != Kind::Board || item.is_inherited);
                items.push((!is_withdrawn).then(|| item.name.clone())?);
            }
        }
        if items.is_empty() || (name.kind == Kind::Board && self.is_full(call)?) {
            return Some(Outcome::ignored());
        }
        // If only some fit, the manual does not say which.
        items.iter().all(|item| self.restore_item(call, item).is_some_and(|one| one.has_effect)).then(Outcome::saved)
    }

    fn restore_records(&mut self, call: &Call) -> Option<Outcome> {
        let cleared = Some(std::mem::take(&mut self.name(call).cleared)).filter(|cleared| !cleared.is_unclear)?;
        if cleared.records.is_empty() || !is_in_window(self.now - cleared.at, &call.body)? {
            return Some(Outcome::ignored());
        }
        for (person, record) in cleared.records {
            self.is_full(call).filter(|is_full| !is_full)?;
            self.name(call).documents.get_mut(person)?.replace(Some(record));
        }
        Some(Outcome::saved())
    }

    pub fn clear(&mut self, call: &Call) -> Option<Outcome> {
        let now = self.now;
        let name = Some(self.name(call)).filter(|name| name.kind != Kind::Page)?;
        let live = Vec::from_iter(name.live().map(|item| item.name.clone()));
        if live.len() + name.saved_documents() == 0 {
            return None;
        }
        if call.body["confirm"] != call.place.name {
            return Some(Outcome::refused("400 confirm_required"));
        }
        if name.kind == Kind::Personal {
            let taken = name.documents.iter_mut().filter_map(|(person, record)| Some((*person, record.replace(None)?)));
            name.cleared = Cleared { records: taken.collect(), at: now, is_unclear: !name.cleared.is_empty() };
            self.forget_changes(call);
            return Some(Outcome::saved());
        }
        let mut removed = Vec::from_iter(live.iter().filter_map(|item| name.remove(item, Removal::new(None, now))));
        let outcome = Outcome::saved().and(format!("the answer has {}", json!({"deleted": live.len()})));
        // A clear of several items may be one change or several.
        Some(self.watch(call, removed.pop().filter(|_| removed.is_empty()), outcome))
    }

    /// Removes the item in the call's path for good, or with none all of Recently deleted.
    pub fn purge(&mut self, call: &Call) -> Option<Outcome> {
        let now = self.now;
        let name = Some(self.name(call)).filter(|name| name.is_list())?;
        let is_meant = |item: &Item| call.on.is_empty() || item.name == call.on;
        let Some((_, removal)) = name.deleted().find(|(item, _)| is_meant(item)) else {
            return (!call.on.is_empty()).then(Outcome::ignored);
        };
        if call.on.is_empty() && call.body["confirm"] != call.place.name {
            return Some(Outcome::refused("4xx"));
        }
        is_kept(now - removal.at)?;
        let removals = name.items.iter_mut().filter(|item| is_meant(item)).filter_map(|item| item.removal.as_mut());
        removals.for_each(|removal| removal.is_final = true);
        Some(Outcome::saved())
    }

    pub fn read_deleted(&mut self, call: &Call) -> Option<Outcome> {
        let now = self.now;
        let name = Some(self.name(call)).filter(|name| name.is_list() && !name.items.is_empty())?;
        let kept = name.deleted().map(|(item, removal)| is_kept(now - removal.at).map(|_| item.name.as_str()));
        let kept = kept.collect::<Option<Vec<_>>>()?;
        let names = if kept.is_empty() { "nothing".into() } else { kept.join(", ") };
        Some(Outcome::shown().and(format!("Recently deleted on {} has {names}", call.place)))
    }
}
