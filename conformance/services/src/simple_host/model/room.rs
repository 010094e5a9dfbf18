//! The limits on sizes and numbers. The manual does not say how bytes are counted, so a size is a range.

use bythebook_engine::scenario::OperationSteps;
use serde_json::Value;

use super::call::{Call, Outcome, Place};
use super::site::{Name, Site};
use crate::simple_host::policy::Kind;

pub const ENTRY_KB: usize = 16;
pub const ITEM_KB: usize = 64;
pub const RECORD_KB: usize = 64;

/// Room for the stamps, the sender and the id of one item.
const OVERHEAD_BYTES: usize = 300;
/// No text of an episode has more bytes than this that may be escaped.
const ESCAPED_BYTES: usize = 8;
const BYTES_PER_ESCAPE: usize = 5;
const PUNCTUATION_BYTES: usize = 4;
/// A write that moves the size by more than this grows or shrinks the site, however that is counted.
const CLEAR_CHANGE_BYTES: usize = 1_000;

/// The routes whose refusal for lack of room is documented.
const SAVES: [&str; 6] =
    ["state/put", "state/patch", "data/add", "collections/append", "items/update", "collections/update"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    Entries,
    BoardItems,
    People,
    Bytes,
}

/// The bytes of its texts, without any punctuation.
fn least_bytes(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(least_bytes).sum(),
        Value::Object(fields) => fields.iter().map(|(key, value)| key.len() + least_bytes(value)).sum(),
        _ => 1,
    }
}

/// With white space between its parts, and an escape for each character that may get one.
fn most_json_bytes(value: &Value) -> usize {
    let of_text = |text: &str| text.len() + text.len().min(ESCAPED_BYTES) * BYTES_PER_ESCAPE + PUNCTUATION_BYTES;
    PUNCTUATION_BYTES
        + match value {
            Value::String(text) => of_text(text),
            Value::Array(items) => items.iter().map(most_json_bytes).sum(),
            Value::Object(fields) => fields.iter().map(|(key, value)| of_text(key) + most_json_bytes(value)).sum(),
            // A store may write a float without its exponent.
            other => other.as_f64().map_or(0, |number| format!("{number}").len()) + PUNCTUATION_BYTES,
        }
}

fn most_bytes(value: &Value) -> usize {
    most_json_bytes(value) + OVERHEAD_BYTES
}

/// `None` if it depends on how the value is counted, or on whether a KB has 1,000 bytes.
pub fn fits(value: &Value, kb: usize) -> Option<bool> {
    if most_bytes(value) <= kb * 1_000 { Some(true) } else { (least_bytes(value) > kb * 1_024).then_some(false) }
}

impl Name {
    /// The unit that limits it, and how many it holds.
    pub fn held(&self) -> (Unit, usize) {
        match self.kind {
            Kind::Personal => (Unit::People, self.saved_documents()),
            Kind::Board => (Unit::BoardItems, self.live().count()),
            _ => (Unit::Entries, self.live().count()),
        }
    }
}

impl Site {
    /// Whether the call's name takes no further item or person. The limit on entries may hold for a Shared list too.
    pub fn is_full(&self, call: &Call) -> Option<bool> {
        let name = self.names.get(call.place.name)?;
        let (unit, held) = name.held();
        let is_full = self.limits.get(&unit).is_some_and(|limit| held >= *limit);
        Some(is_full).filter(|_| !is_full || name.kind != Kind::Shared)
    }

    /// With nothing to `spare` the next write of a large value is refused, and otherwise that many surely fit.
    pub fn limit(&mut self, place: Place, unit: Unit, spare: usize) -> OperationSteps {
        let held = self.names.get(place.name).map_or(0, |name| name.held().1);
        let (used, words) = match unit {
            Unit::Entries => (held, "entries"),
            Unit::BoardItems => (held, "board items"),
            Unit::People => (held, "people"),
            Unit::Bytes if spare == 0 => (self.least_bytes(), "bytes"),
            Unit::Bytes => (self.most_bytes(), "bytes"),
        };
        let limit = (used + spare).max(1);
        self.limits.insert(unit, limit);
        OperationSteps::setting(format!("Given the site \"{}\" has room for {limit} {words}", place.site))
    }

    /// Like [`Self::answer`], within the site's limit in bytes. `before` is a copy of the site.
    pub fn answer_within_room(&mut self, before: &Self, call: &Call) -> Option<Outcome> {
        let outcome = self.answer(call)?;
        let Some(&limit) = self.limits.get(&Unit::Bytes) else { return Some(outcome) };
        let is_save = SAVES.contains(&call.route) || matches!(call.route, "data/put" | "data/patch");
        let brings_back = ["/restore", "/revert", "/undo"].iter().any(|end| call.route.ends_with(end));
        if !is_save && !brings_back {
            return Some(outcome);
        }
        if !outcome.has_effect {
            return Some(Outcome { answer: outcome.answer + " or 507 site_full", checks: Vec::new(), ..outcome });
        }
        let (was, is) = (before.least_bytes(), self.least_bytes());
        if self.most_bytes() <= limit || (is_save && is + CLEAR_CHANGE_BYTES < was) {
            return Some(outcome);
        }
        let overflows = SAVES.contains(&call.route) && is > limit && is > was + CLEAR_CHANGE_BYTES;
        overflows.then(|| Outcome {
            before: outcome.before,
            header: outcome.header,
            ..Outcome::refused("507 site_full")
        })
    }

    /// The state and the items surely count.
    fn counted(&self) -> impl Iterator<Item = &Value> {
        self.names.values().flat_map(Name::live).map(|item| &item.data).chain(&self.state.value)
    }

    fn least_bytes(&self) -> usize {
        self.counted().map(least_bytes).sum()
    }

    /// Whether most writes are now refused for lack of room, or left out.
    pub fn is_nearly_full(&self) -> bool {
        self.limits.get(&Unit::Bytes).is_some_and(|limit| self.most_bytes() + CLEAR_CHANGE_BYTES > *limit)
    }

    fn most_bytes(&self) -> usize {
        let documents = self.names.values().flat_map(|name| name.documents.values());
        self.counted().chain(documents.flat_map(|document| &document.value)).map(most_bytes).sum::<usize>()
            + OVERHEAD_BYTES
    }
}
