//! What each caller reads of a name: its items, its figures, its CSV, and the owner's overviews.

use serde_json::{Map, Value, json};

use super::call::{Call, Outcome};
use super::documents::poll;
use super::people::{MAIL_DOMAIN, NOBODY, is_visitor, sender_address};
use super::site::{Item, Name, Site};
use super::values::NAMES;
use crate::simple_host::policy::{ALLOWED, Kind, Role};

/// From this many people, the owner gets the figures of a Personal name.
const PEOPLE_SHOWN: usize = 3;
/// No default size of a page is given, so a longer list is only walked.
const ONE_PAGE: usize = 20;

impl Site {
    pub fn read(&mut self, call: &Call) -> Option<Outcome> {
        // Who may save does not decide who reads.
        let role = if is_visitor(call.caller) { Role::Visitor } else { self.savers.role(call.caller)? };
        let name = self.name(call);
        match call.query {
            "mine=1" => return name.own_entries(call),
            "count=1" if name.kind == Kind::Personal => return name.figures().filter(|_| role == Role::Key),
            "count=1" if !name.is_submissions() => return None,
            _ => {}
        }
        match name.access(call.route, role)? {
            ALLOWED if !name.is_list() => self.read_document(call),
            ALLOWED if call.query == "count=1" => {
                Some(Outcome::shown().and(format!("some part of the answer is {}", name.live().count())))
            }
            ALLOWED => name.read_items(call, role),
            refusal => name.is_list().then(|| Outcome::refused(refusal)),
        }
    }

    /// The manual says which columns there are, and not how values other than text and whole numbers are written.
    pub fn export(&mut self, call: &Call) -> Option<Outcome> {
        let name = self.name(call);
        name.access(call.route, Role::Key).filter(|access| *access == ALLOWED && name.live().next().is_some())?;
        let keys = Vec::from_iter(name.live().filter_map(|item| item.data.as_object()).flat_map(Map::keys));
        let row = |item: &Item| {
            let cell = |key: &String| match item.data.get(key) {
                // It may be the column of the item's own id.
                _ if key == "id" => None,
                None => Some(String::new()),
                Some(Value::String(text)) => Some(text.clone()),
                Some(value) => value.as_u64().filter(|number| *number < 1_000).map(|number| number.to_string()),
            };
            let cells = keys.iter().filter_map(|key| Some((key.as_str(), cell(key)?)));
            let sender = sender_address(call.place.site, item.sender);
            let stamp = sender.clone().filter(|_| item.is_stamped && name.kind == Kind::Private);
            let senders = [sender.map(|sender| ("sent_by", sender)), stamp.map(|stamp| ("_submitted_by", stamp))];
            Value::from_iter(cells.chain(senders.into_iter().flatten()))
        };
        Some(Outcome::shown().and(format!("the CSV's rows have {}", Value::from_iter(name.live().map(row)))))
    }

    /// The manual gives these answers no shape, so they only have to mention the right names.
    pub fn overview(&self, call: &Call) -> Option<Outcome> {
        let mention = |label: &str| {
            let verb = match self.names.get(label) {
                None => "does not contain",
                Some(name) if call.route == "data/list" => name.is_declared.then_some("contains")?,
                Some(name) => {
                    let is_collection = name.is_submissions() || name.kind == Kind::Shared;
                    (name.kind == Kind::Private || (is_collection && name.live().next().is_some()))
                        .then_some("contains")?
                }
            };
            Some(format!(r#"the body {verb} "\"{label}\"""#))
        };
        let blocks = self.savers.blocked.iter().filter(|_| call.route == "data/list");
        let blocks = blocks.map(|entry| format!("the body contains \"{entry}\""));
        Some(Outcome::shown().and_all(NAMES.into_iter().filter_map(mention)).and_all(blocks))
    }
}

impl Name {
    fn read_items(&mut self, call: &Call, role: Role) -> Option<Outcome> {
        let source = if call.route == "collections/list" { "walk" } else { "answer" };
        if source == "answer" && self.live().count() > ONE_PAGE {
            return None;
        }
        let data = |item: &Item| {
            let mut data = item.data.clone();
            if item.is_stamped && self.kind == Kind::Private {
                data["_submitted_by"] = json!(sender_address(call.place.site, item.sender));
            }
            data
        };
        let listed = Value::from_iter(self.live().rev().map(|item| (&item.name, data(item))));
        let mut outcome = Outcome::shown().and(format!("the {source} lists {listed}"));
        let senders = self.live().filter_map(|item| Some((&item.name, sender_address(call.place.site, item.sender)?)));
        let senders = Vec::from_iter(senders);
        if role.is_owner() && !senders.is_empty() {
            outcome = outcome.and(format!("the {source} names the senders {}", Value::from_iter(senders)));
        } else if call.caller == NOBODY && !self.was_private && !senders.is_empty() {
            // Making a list public shows everything in it, which may include its stamps.
            outcome = outcome.and(format!("the {source} does not mention \"{MAIL_DOMAIN}\""));
        }
        if let Some(limit) = call.query.strip_prefix("limit=") {
            outcome = outcome.and(format!("each of the walk's page_sizes is at most {limit}"));
        }
        let is_polled = self.kind == Kind::Board && call.caller == NOBODY;
        if is_polled { poll(&mut self.tag, &listed, call, outcome) } else { Some(outcome) }
    }

    fn own_entries(&self, call: &Call) -> Option<Outcome> {
        let own = Vec::from_iter(self.live().filter(|item| item.sender == call.caller));
        let is_fixed = own.len() <= ONE_PAGE && own.iter().all(|item| !item.is_inherited);
        let listed = Value::from_iter(own.iter().map(|item| (&item.name, item.data.clone())));
        (is_fixed && self.is_submissions() && is_visitor(call.caller))
            .then(|| Outcome::shown().and(format!("the answer lists {listed}")))
    }

    fn figures(&self) -> Option<Outcome> {
        let checks = match self.saved_documents() {
            0 => return None,
            1..PEOPLE_SHOWN => vec![r#"the answer has {"few": true}"#.into()],
            people => vec![
                format!("some part of the answer is {people}"),
                r#"no part of the answer has {"few": true}"#.into(),
            ],
        };
        Some(Outcome::shown().and_all(checks))
    }
}
