//! The state, Page info and Personal records: whole objects that are replaced or patched, and their ETags.

use bythebook_engine::wire::json::same;
use serde_json::{Value, json};

use super::call::{Call, Outcome};
use super::changes::Earlier;
use super::ops::patched;
use super::people::{ELSEWHERE, STRANGER};
use super::room::{RECORD_KB, fits};
use super::site::Site;
use crate::simple_host::policy::{ALLOWED, Kind, Role};

#[derive(Clone, Default)]
pub struct Document {
    pub value: Option<Value>,
    pub tag: Option<Tag>,
}

/// An ETag that a step has remembered.
#[derive(Clone)]
pub struct Tag {
    variable: String,
    /// What it was the ETag of.
    content: Value,
    /// False after any write. One that leaves the content as it was may keep the ETag or not.
    is_current: bool,
}

impl Tag {
    pub fn may_have_moved(&mut self) {
        self.is_current = false;
    }

    /// `None` where either is allowed.
    fn matches(&self, content: &Value) -> Option<bool> {
        if self.is_current { Some(true) } else { (!same(&self.content, content)).then_some(false) }
    }

    fn header(&self, name: &str) -> Option<String> {
        Some(format!("{name}: ${{{}}}", self.variable))
    }
}

/// For a conditional read: 304 while the last ETag matches, and otherwise `shown`, whose ETag is then remembered.
pub fn poll(tag: &mut Option<Tag>, content: &Value, call: &Call, mut shown: Outcome) -> Option<Outcome> {
    match tag {
        _ if !call.is_conditional => {}
        Some(seen) if seen.matches(content)? => {
            return Some(Outcome { answer: "304".into(), ..Outcome::default() }.sending(seen.header("If-None-Match")));
        }
        _ => {
            shown.header = tag.as_ref().and_then(|seen| seen.header("If-None-Match"));
            let variable = format!("tag{}", call.turn);
            shown.after.push(format!("Given ${{headers.etag}} is remembered as \"{variable}\""));
            shown.has_effect = true;
            *tag = Some(Tag { variable, content: content.clone(), is_current: true });
        }
    }
    Some(shown)
}

impl Document {
    /// Returns what it held before.
    pub fn replace(&mut self, value: Option<Value>) -> Option<Value> {
        self.tag.iter_mut().for_each(Tag::may_have_moved);
        std::mem::replace(&mut self.value, value)
    }
}

impl Site {
    pub fn read_state(&mut self, call: &Call) -> Option<Outcome> {
        let state = self.state.value.as_ref().filter(|_| ![STRANGER, ELSEWHERE].contains(&call.caller))?;
        poll(&mut self.state.tag, state, call, Outcome::shown().and(format!("${{answer}} is {state}")))
    }

    pub fn write_state(&mut self, call: &Call) -> Option<Outcome> {
        let new = match (call.route, &self.state.value) {
            ("state/put", _) => call.body.clone(),
            (_, Some(state)) => patched(state, &call.body)?,
            // The manual's first example counts on a site without a state.
            _ => patched(&json!({}), &call.body).filter(|_| call.body["ops"][0]["op"] == "inc")?,
        };
        match self.savers.role(call.caller)? {
            Role::Nobody => return Some(Outcome::refused("401 visitor_auth_required")),
            Role::Blocked => return Some(Outcome::refused("403 not_allowed_to_save")),
            Role::StrangersKey => return Some(Outcome::refused("404")),
            _ => {}
        }
        let tag = self.state.tag.as_ref().filter(|_| call.is_conditional && call.route == "state/put");
        let header = tag.and_then(|tag| tag.header("If-Match"));
        if !tag.map_or(Some(true), |tag| tag.matches(self.state.value.as_ref()?))? {
            return Some(Outcome::refused("4xx").sending(header));
        }
        Some(self.save_state(call, new).sending(header))
    }

    pub fn save_state(&mut self, call: &Call, new: Value) -> Outcome {
        let old = self.state.replace(Some(new.clone())).filter(|old| !same(old, &new));
        self.watch(call, old.map(Earlier::State), Outcome::saved())
    }

    pub fn write_document(&mut self, call: &Call) -> Option<Outcome> {
        let role = self.savers.role(call.caller)?;
        let name = self.name(call);
        // A patch and a delete are for Personal records, where the same callers may send them as a put.
        let access =
            name.access("data/put", role).filter(|_| call.route == "data/put" || name.kind == Kind::Personal)?;
        let person = if name.kind == Kind::Personal { call.caller } else { "" };
        if access != ALLOWED {
            return fits(&call.body, RECORD_KB)?.then(|| Outcome::refused(access));
        }
        let old = name.documents.get(person).and_then(|document| document.value.as_ref());
        let new = match call.route {
            "data/put" => Some(call.body.clone()),
            "data/patch" => Some(patched(old?, &call.body)?),
            _ => old.map(|_| None)?,
        };
        let (is_newcomer, is_personal) = (old.is_none(), name.kind == Kind::Personal);
        match (
            is_personal && is_newcomer && self.is_full(call)?,
            new.as_ref().map_or(Some(true), |new| fits(new, RECORD_KB))?,
        ) {
            (false, true) => Some(self.save_document(call, person, new)),
            (true, true) => Some(Outcome::refused("409 people_full")),
            (false, false) if is_personal => Some(Outcome::refused("413 item_too_large")),
            _ => None,
        }
    }

    pub fn save_document(&mut self, call: &Call, person: &'static str, new: Option<Value>) -> Outcome {
        let name = self.name(call);
        name.cleared.note_save(person);
        let old = name.documents.entry(person).or_default().replace(new.clone());
        let old = old.filter(|old| new.is_none_or(|new| !same(old, &new)));
        self.watch(call, old.map(|value| Earlier::Document { person, value }), Outcome::saved())
    }

    /// Page info, or the caller's own record.
    pub fn read_document(&mut self, call: &Call) -> Option<Outcome> {
        let name = self.name(call);
        let (person, kind) = if name.kind == Kind::Personal { (call.caller, "mine") } else { ("", "content") };
        let document = name.documents.entry(person).or_default();
        let data = document.value.clone().unwrap_or_default();
        let shown = Outcome::shown()
            .and(format!("the answer's data is {data}"))
            .and(format!("the answer has {}", json!({"name": call.place.name, "kind": kind})));
        if person.is_empty() || data.is_null() {
            return Some(shown);
        }
        // A record has an ETag, but no 304 is promised for it.
        poll(&mut document.tag, &data, call, shown).filter(|outcome| outcome.answer == ALLOWED)
    }
}
