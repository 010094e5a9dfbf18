//! Adding, changing and deleting the items of a list, of Submissions or of a board.

use serde_json::json;

use super::call::{Call, Outcome};
use super::changes::Earlier;
use super::deleted::Removal;
use super::ops::{merged, without_stamps};
use super::people::{SIGNED_IN, is_visitor, mailbox, sender_address};
use super::room::{ENTRY_KB, ITEM_KB, fits};
use super::site::{Item, Name, Site};
use crate::explore::Refusals;
use crate::simple_host::policy::{ALLOWED, Kind, Role};

impl Site {
    pub fn add(&mut self, call: &Call) -> Option<Outcome> {
        let (role, now) = (self.savers.role(call.caller)?, self.now);
        let access = self.name(call).access(call.route, role)?;
        let (is_full, name) = (self.is_full(call)?, self.name(call));
        let (data, is_stamped) = (without_stamps(&call.body), name.kind == Kind::Private);
        if !is_stamped && data != call.body {
            return None;
        }
        let rivals = name.rivals(call.caller)?;
        let mut refusals = Refusals::default();
        refusals.add_if(access != ALLOWED, access);
        refusals.add_if(!name.takes_new(call)?, "413 item_too_large");
        refusals.add_if(is_full, "409 list_full");
        let is_second_only = !refusals.any();
        refusals.add_if(!rivals.is_empty(), "409 one_per_person");
        if refusals.any() {
            let rival = if let [rival] = rivals[..] { Some(rival).filter(|_| is_second_only) } else { None };
            return Some(Outcome::refused_by(&refusals).and_all(rival.map(|rival| {
                match rival.sender == call.caller {
                    true => format!("the answer's id equals ${{{}.id}}", rival.name),
                    false => "if the answer has the key \"id\", then the answer's id is null".into(),
                }
            })));
        }
        let version = (name.kind == Kind::Board).then(|| format!("{}.version", call.item()));
        let item = Item { name: call.item(), sender: call.caller, data, is_stamped, version, ..Item::default() };
        let mut answered = item.data.clone();
        if is_stamped && call.route == "collections/append" {
            answered["_submitted_by"] = sender_address(call.place.site, call.caller)?.into();
        }
        name.mail.arrive(is_visitor(call.caller).then_some(&item.name), now);
        name.items.push(item);
        Some(Outcome::saved().and(format!("the answer has {}", json!({"data": answered}))))
    }

    pub fn update(&mut self, call: &Call) -> Option<Outcome> {
        let mut refusals = self.refusals_on_item(call)?;
        let name = self.name(call);
        let kind = name.kind;
        let item = name.item_mut(&call.on)?;
        let data = merged(&item.data, &call.body)?;
        let is_small_enough = match (kind, call.route) {
            (Kind::Board, _) => fits(&data, ENTRY_KB)?,
            (_, "collections/update") => fits(&data, ITEM_KB)?,
            // The manual has two limits for an entry that its sender changes.
            _ => fits(&data, ENTRY_KB).filter(|fits| *fits).or(fits(&data, ITEM_KB).filter(|fits| !fits))?,
        };
        refusals.add_if(!is_small_enough, "413 item_too_large");
        let mut outcome = Outcome::saved();
        if kind == Kind::Board && call.route == "items/update" {
            let stale = item.stale_version.clone().filter(|_| call.is_conditional || !item.is_live());
            if stale.is_some() && !refusals.any() {
                let current = json!({"item": {"data": item.data}});
                outcome = outcome.and(format!("the answer has {current}"));
            }
            refusals.add_if(stale.is_some(), "409 version_conflict");
            if stale.is_none() && item.version.is_none() {
                let variable = item.is_live().then(|| format!("version{}", call.turn))?;
                let (on, site) = (&call.on, call.place.site);
                outcome.before.push(format!("Given \"{on}\" on \"{site}\" is at the version \"{variable}\""));
                item.version = Some(variable);
            }
            outcome.header = stale.or(item.version.clone()).map(|version| format!(r#"If-Match: \"${{{version}}}\""#));
        }
        if refusals.any() {
            return Some(Outcome { answer: refusals.answers(), is_refusal: true, has_effect: false, ..outcome });
        }
        if call.route == "collections/update" {
            outcome = outcome.and(format!("the answer has {}", json!({"data": data})));
        }
        let old = Some(item.data.clone()).filter(|old| *old != data);
        item.change(data);
        let earlier = old.map(|data| Earlier::Item { name: item.name.clone(), data: Some(data), writes: item.writes });
        Some(self.watch(call, earlier, outcome))
    }

    pub fn delete(&mut self, call: &Call) -> Option<Outcome> {
        let (refusals, now) = (self.refusals_on_item(call)?, self.now);
        if refusals.any() {
            return Some(Outcome::refused_by(&refusals));
        }
        let name = self.name(call);
        let is_withdrawal = call.route == "items/delete" && name.is_submissions();
        let by = (call.route == "items/delete").then_some(call.caller);
        let earlier = name.remove(&call.on, Removal::new(by, now))?;
        let checks =
            [format!("the answer's withdrawn equals ${{{}.id}}", call.on), "the answer's undo_minutes is 10".into()];
        Some(self.watch(call, Some(earlier), Outcome::saved().and_all(checks.into_iter().filter(|_| is_withdrawal))))
    }

    /// Why the caller may not change or delete the item in the call's path.
    fn refusals_on_item(&self, call: &Call) -> Option<Refusals> {
        let name = self.names.get(call.place.name)?;
        let item = name.item(&call.on)?;
        let is_own = name.is_submissions() && call.route.starts_with("items/") && item.sender == call.caller;
        let role = match self.savers.role(call.caller)? {
            _ if is_own && item.is_inherited => return None,
            Role::Visitor if is_own => Role::Sender,
            // A blocked sender may withdraw. Nothing is said of one who is only not listed.
            Role::Blocked if is_own && call.route == "items/delete" => {
                self.savers.blocks(call.caller).then_some(Role::Sender)?
            }
            role => role,
        };
        let (access, mut refusals) = (name.access(call.route, role)?, Refusals::default());
        refusals.add_if(access != ALLOWED, access);
        let missing = match call.route {
            _ if is_own => "404",
            "items/delete" | "collections/delete" if access == ALLOWED => "2xx or 4xx",
            _ => "4xx",
        };
        refusals.add_if(!item.is_live(), missing);
        Some(refusals)
    }
}

impl Name {
    /// The live entries that keep a person from having another. `None` if the manual does not say whether they do.
    pub fn rivals(&self, caller: &str) -> Option<Vec<&Item>> {
        let is_rival = |item: &&Item| self.one_per_person && mailbox(item.sender) == mailbox(caller);
        let rivals = Vec::from_iter(self.live().filter(is_rival));
        rivals.iter().all(|item| !item.is_inherited && item.sender != SIGNED_IN).then_some(rivals)
    }

    /// Whether a new item is small enough. The manual has two limits for an entry that is sent to `/collections`.
    fn takes_new(&self, call: &Call) -> Option<bool> {
        match self.kind {
            Kind::Shared if !self.was_private => fits(&call.body, ITEM_KB),
            _ => fits(&call.body, ENTRY_KB).filter(|fits| *fits || (self.is_declared && call.route == "data/add")),
        }
    }
}
