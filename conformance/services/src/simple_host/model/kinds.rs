//! Giving a name its kind and settings, and making a list private or public.

use serde_json::{Value, json};

use super::call::{Call, Outcome};
use super::mail::Notify;
use super::site::{Name, Site};
use crate::simple_host::policy::Kind;

impl Site {
    pub fn declare(&mut self, call: &Call) -> Option<Outcome> {
        let (body, name) = (&call.body, self.name(call));
        let kind = match body["kind"].as_str()? {
            "entries" => name.visibility_after(body)?,
            "content" => Kind::Page,
            "mine" => Kind::Personal,
            _ => Kind::Board,
        };
        if let Some(refusal) = name.refusal_to_become(kind, body)? {
            return Some(refusal);
        }
        let (is_new, had_settings) = (!name.is_declared && !name.was_private, name.is_submissions());
        let is_another_kind = name.become_kind(kind);
        name.is_declared = true;
        let mut outcome = Outcome::saved();
        if name.is_submissions() {
            let usual = if kind == Kind::Private { Notify::Daily } else { Notify::Off };
            name.mail.set(Notify::named(&body["notify"]).unwrap_or(if is_new { usual } else { name.mail.notify }));
            name.one_per_person = body["one_per_person"].as_bool().unwrap_or(name.one_per_person);
            let mut settings = json!({"visibility": if kind == Kind::Private { "owner" } else { "public" }});
            if let Some(word) = name.mail.notify.word() {
                settings["notify"] = word.into();
            }
            outcome = outcome.and(format!("the answer has {settings}"));
        } else if had_settings {
            name.one_per_person = false;
            name.mail.set(Notify::Unknown);
        }
        if is_another_kind {
            self.forget_changes(call);
        }
        Some(outcome)
    }

    pub fn set_privacy(&mut self, call: &Call) -> Option<Outcome> {
        let name = Some(self.name(call)).filter(|name| name.is_list() && name.kind != Kind::Board)?;
        let kind = match call.body["private"].as_bool()? {
            true => Kind::Private,
            false if name.is_declared => Kind::Public,
            false => name.was_private.then_some(Kind::Shared)?,
        };
        if let Some(refusal) = name.refusal_to_become(kind, &call.body)? {
            return Some(refusal);
        }
        if kind != name.kind {
            name.mail.set(Notify::Unknown);
        }
        if name.become_kind(kind) {
            self.forget_changes(call);
        }
        Some(Outcome::saved())
    }
}

impl Name {
    /// The kind of Submissions that a declaration asks for. A name with another past may or may not remember it, so
    /// there the body has to give each setting.
    fn visibility_after(&self, body: &Value) -> Option<Kind> {
        let is_new = !self.is_declared && !self.was_private && self.items.is_empty();
        let keeps_settings = self.is_declared && self.is_submissions();
        let is_complete = ["visibility", "notify", "one_per_person"].iter().all(|field| body.get(field).is_some());
        (is_new || keeps_settings || is_complete).then_some(match body["visibility"].as_str() {
            Some("public") => Kind::Public,
            None if keeps_settings => self.kind,
            _ => Kind::Private,
        })
    }

    /// `Some(None)` if the name takes the kind, and `None` if the manual does not say.
    fn refusal_to_become(&self, kind: Kind, body: &Value) -> Option<Option<Outcome>> {
        let (live, saved) = (self.live().count(), self.saved_documents());
        let has_deleted = self.deleted().next().is_some();
        let is_confirmed = body["confirm_public"] == true;
        let refused = |answer| Some(Some(Outcome::refused(answer)));
        let is_empty = live + saved == 0 && !has_deleted && self.cleared.is_empty();
        match (self.kind, kind) {
            (old, new) if old == new => Some(None),
            // A record that its person deleted is still in their history.
            (Kind::Personal, _) if saved == 0 => self.documents.is_empty().then_some(None),
            (Kind::Personal, _) => refused("409 has_records"),
            _ if is_empty => Some(None),
            (_, Kind::Personal) if live + saved > 0 => refused("409 has_entries"),
            (Kind::Private, Kind::Page) if live > 0 && is_confirmed => refused("409 has_entries"),
            (Kind::Private, Kind::Page) if live > 0 => refused("409 has_entries or 409 confirm_public"),
            (_, Kind::Page) if live > 1 => refused("409 has_entries"),
            (Kind::Page, _) | (_, Kind::Page | Kind::Personal) => None,
            (Kind::Private, Kind::Board) => (live > 0 && !is_confirmed).then(|| refused("409"))?,
            (Kind::Private, _) if !is_confirmed => {
                let count = (!has_deleted).then(|| format!("the answer's count is {live}"));
                (live > 0).then(|| Some(Outcome::refused("409 confirm_public").and_all(count)))
            }
            _ => Some(None),
        }
    }

    /// Returns whether more than the visibility of Submissions has changed.
    fn become_kind(&mut self, kind: Kind) -> bool {
        let (was_submissions, old) = (self.is_submissions(), std::mem::replace(&mut self.kind, kind));
        self.was_private |= kind == Kind::Private;
        let is_another = old != kind && !(was_submissions && self.is_submissions());
        if is_another {
            (self.documents, self.tag) = Default::default();
            for item in &mut self.items {
                (item.is_inherited, item.version, item.stale_version) = (true, None, None);
            }
        }
        is_another
    }
}
