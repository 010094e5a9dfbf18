//! Declaring, giving and taking grants, and erasing an identity.

use bythebook_engine::scenario::OperationSteps;
use bythebook_engine::wire::json::text;
use serde_json::{Value, json};

use super::project::{Project, Status, identity};
use super::{accepted, answered};
use crate::sch3ma::callers::{SECRET_KEY, SIGNED_OUT};

pub struct Grant {
    pub grant: &'static str,
    pub holder: &'static str,
    giver: &'static str,
    pub is_taken: bool,
}

impl Project {
    pub fn holds(&self, caller: &str, grant: &str) -> bool {
        self.declared.contains_key(grant) && self.given().any(|given| (given.holder, given.grant) == (caller, grant))
    }

    pub fn may_give(&self, caller: &str, grant: &str) -> bool {
        let is_minter = |settings: &Value| self.holds(caller, text(&settings["mintable_by"]));
        caller == SECRET_KEY || self.declared.get(grant).is_some_and(is_minter)
    }

    pub fn declare(&mut self, grant: &'static str, settings: &Value) -> Option<OperationSteps> {
        let minter = settings["mintable_by"].as_str();
        let is_decided = match self.declared.get(grant) {
            Some(_) if settings.is_null() => self.declared.values().all(|other| other["mintable_by"] != grant),
            // Without a `mintable_by`, the old one might be kept or removed.
            Some(before) => {
                minter.is_some() && settings != before && self.given().all(|given| given.giver == SECRET_KEY)
            }
            // A name that is declared again might get its holders back.
            None => !settings.is_null() && self.given().all(|given| given.grant != grant),
        };
        if !is_decided || minter.is_some_and(|minter| minter == grant || !self.declared.contains_key(minter)) {
            return None;
        }
        match settings {
            Value::Null => self.declared.shift_remove(grant),
            _ => self.declared.insert(grant, settings.clone()),
        };
        self.revision += 1;
        Some(OperationSteps::setting(format!("Given the grants {} are declared", json!({grant: settings}))))
    }

    pub fn give(
        &mut self,
        caller: &'static str,
        name: &str,
        holder: &'static str,
        grant: &'static str,
    ) -> Option<OperationSteps> {
        let (may_give, is_declared) = (self.may_give(caller, grant), self.declared.contains_key(grant));
        if !self.can_call(holder) || self.holds(holder, grant) || (may_give && caller == holder) {
            return None;
        }
        self.visitors.insert(holder);
        let call = format!("grants/mint with {}", json!({"identity": identity(holder), "grant": grant}));
        if !may_give || !is_declared {
            return Some(answered(caller, &call, if may_give { "400 bad_request" } else { refusal(caller) }));
        }
        self.grants.insert(name.into(), Grant { grant, holder, giver: caller, is_taken: false });
        self.revision += 1;
        Some(accepted(caller, &call).and_always([format!("Given the result is remembered as \"{name}\"")]))
    }

    pub fn take(&mut self, caller: &str, name: &str) -> Option<OperationSteps> {
        let Grant { grant, holder, .. } = *self.grants.get(name).filter(|given| !given.is_taken)?;
        if !self.holds(holder, grant) || !self.can_call(holder) {
            return None;
        }
        let call = format!("grants/revoke on \"{name}\"");
        if caller != SECRET_KEY {
            // The manual does not say whether a holder or a giver may take it away.
            let has_a_part = self.given().any(|given| given.holder == caller) || self.grants[name].giver == caller;
            return (!has_a_part).then(|| answered(caller, &call, "4xx"));
        }
        if self.has_given(holder) {
            return None;
        }
        self.grants[name].is_taken = true;
        self.revision += 1;
        Some(accepted(caller, &call))
    }

    /// The visitor's records may be deleted or destroyed, so none of them may have a referrer.
    pub fn erase(&mut self, caller: &'static str) -> Option<OperationSteps> {
        let owned =
            self.records.iter().filter(|(_, record)| record.owner == Some(caller) && record.status != Status::Purged);
        let owned = Vec::from_iter(owned.map(|(name, _)| name.clone()));
        let is_plain = |name: &String| {
            self.referrers(name).is_empty() && self.live_collection(self.records[name].collection).is_some()
        };
        if owned.is_empty() || !owned.iter().all(is_plain) || self.has_given(caller) {
            return None;
        }
        owned.iter().for_each(|name| self.set_status(name, Status::Lapsed));
        self.erased.insert(caller);
        Some(accepted(caller, r#"auth/erase with {"mode":"delete"}"#))
    }

    /// A grant that a visitor gave might end with their own.
    fn has_given(&self, visitor: &str) -> bool {
        self.given().any(|given| given.giver == visitor)
    }

    fn given(&self) -> impl Iterator<Item = &Grant> {
        self.grants.values().filter(|given| !given.is_taken)
    }
}

/// The answer to a write that the caller may not make.
pub fn refusal(caller: &str) -> &'static str {
    if caller == SIGNED_OUT { "401 unauthenticated" } else { "403 forbidden" }
}
