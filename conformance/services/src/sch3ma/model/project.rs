//! What a project holds, who may do what in it, and how a record looks to a caller.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::entries;
use super::identities::Grant;
use super::replays::UsedKey;
use crate::explore::id_of;
use crate::sch3ma::callers::{ANONYMOUS, SECRET_KEY, SIGNED_OUT};
use crate::sch3ma::definition::terms;
use crate::sch3ma::pattern_steps::{A_TIME, ABSENT, LATER, UNCHANGED};

pub const OWNER_FIELD: &str = "visitor";
pub const BY_OWNER: &str = "owner:visitor";

#[derive(Default)]
pub struct Project {
    pub is_used: bool,
    pub collections: IndexMap<&'static str, Collection>,
    /// Every record by its name, oldest first, whatever has become of it.
    pub records: IndexMap<String, Record>,
    /// The settings of each declared name.
    pub declared: IndexMap<&'static str, Value>,
    pub grants: IndexMap<String, Grant>,
    pub keys: IndexMap<String, UsedKey>,
    /// Those who have been given an identity.
    pub visitors: BTreeSet<&'static str>,
    pub erased: BTreeSet<&'static str>,
    /// How far its account's clock has been advanced.
    pub now: u64,
    /// Visitors sign in again after each jump of any clock.
    pub clock_jumps: usize,
    /// Counts the changes to definitions and grants.
    pub revision: usize,
    pub exported_at: Option<u64>,
}

#[derive(Clone)]
pub struct Collection {
    pub rules: Value,
    pub fields: Value,
    pub dropped: BTreeSet<String>,
    pub deleted_at: Option<u64>,
}

#[derive(Clone)]
pub struct Record {
    pub collection: &'static str,
    pub owner: Option<&'static str>,
    pub cells: Value,
    pub status: Status,
    pub version: u64,
    /// False after a touch or a `set_null`, which may have added to `version`.
    pub is_version_exact: bool,
    pub created_at: u64,
    /// The latest time at which `updated_at` had to move.
    pub updated_at: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Live,
    Deleted {
        at: u64,
    },
    /// Deleted long ago, or with its owner. It may have been destroyed.
    Lapsed,
    Purged,
}

pub fn is_visitor(caller: &str) -> bool {
    ![SECRET_KEY, SIGNED_OUT].contains(&caller)
}

/// The expression for a visitor's id.
pub fn identity(visitor: &str) -> String {
    id_of(if visitor == ANONYMOUS { "anonymous" } else { visitor })
}

/// The name of the record that a reference holds.
pub fn target(reference: &Value) -> Option<&str> {
    reference["id"].as_str()?.strip_prefix("${")?.strip_suffix(".id}")
}

impl Collection {
    pub fn has_owner(&self) -> bool {
        terms(&self.rules).any(|term| term == BY_OWNER)
    }

    /// The fields that refer to another collection.
    pub fn references(&self) -> impl Iterator<Item = (&String, &Value)> {
        entries(&self.fields).filter(|(name, field)| field["type"] == "reference" && *name != OWNER_FIELD)
    }
}

impl Project {
    /// An anonymous visitor cannot sign in again once a jump of the clock may have ended their session.
    pub fn can_call(&self, caller: &str) -> bool {
        !self.erased.contains(caller) && (caller != ANONYMOUS || self.clock_jumps == 0)
    }

    pub fn live_collection(&self, name: &str) -> Option<&Collection> {
        self.collections.get(name).filter(|collection| collection.deleted_at.is_none())
    }

    pub fn records_in(&self, collection: &str) -> impl Iterator<Item = (&String, &Record)> {
        self.records.iter().filter(move |(_, record)| record.collection == collection)
    }

    /// Whether a rule or a `visible` admits the caller to a record with this owner.
    pub fn admits(&self, rule: &Value, caller: &str, owner: Option<&str>) -> bool {
        let meets = |term: &str| match term {
            "public" => true,
            "authenticated" => is_visitor(caller),
            BY_OWNER => owner == Some(caller),
            _ => term.strip_prefix("grant:").is_some_and(|grant| self.holds(caller, grant)),
        };
        caller == SECRET_KEY || terms(rule).any(meets)
    }

    pub fn may(&self, caller: &str, operation: &str, record: &Record) -> bool {
        self.admits(&self.collections[record.collection].rules[operation], caller, record.owner)
    }

    pub fn can_read(&self, caller: &str, record: &Record) -> bool {
        record.status == Status::Live
            && self.live_collection(record.collection).is_some()
            && self.may(caller, "read", record)
    }

    /// Whether the caller is sure to get a list, be it only of their own records.
    pub fn can_list(&self, caller: &str, collection: &str) -> bool {
        let own = is_visitor(caller).then_some(caller);
        self.live_collection(collection).is_some_and(|collection| self.admits(&collection.rules["read"], caller, own))
    }

    /// The records that may still refer to this one, each with the name and the definition of the field.
    pub fn referrers(&self, name: &str) -> Vec<(&String, &String, &Value)> {
        let mut found = Vec::new();
        for (referrer, record) in self.records.iter().filter(|(_, record)| record.status != Status::Purged) {
            let fields = self.collections[record.collection].references();
            let fields = fields.filter(|(field, _)| target(&record.cells[field]) == Some(name));
            found.extend(fields.map(|(field, definition)| (referrer, field, definition)));
        }
        found
    }

    /// The pattern of a record as this caller reads it.
    pub fn show(&self, record: &Record, caller: &str, include: &[String]) -> Value {
        let mut shown = self.show_fields(record, caller);
        for field in include {
            let Some(other) = target(&shown[field]).map(|name| &self.records[name]) else { continue };
            let mut fields = self.show_fields(other, caller);
            if !self.can_read(caller, other) {
                fields = entries(&fields).map(|(name, _)| (name, ABSENT)).collect();
            }
            fields["id"] = shown[field]["id"].take();
            shown[field] = fields;
        }
        if record.is_version_exact {
            shown["version"] = record.version.into();
        }
        shown["deleted_at"] = json!((record.status != Status::Live).then_some(A_TIME));
        if record.updated_at > record.created_at {
            shown["updated_at"] = LATER.into();
        } else if record.version == 1 && record.is_version_exact {
            shown["updated_at"] = UNCHANGED.into();
        }
        shown
    }

    fn show_fields(&self, record: &Record, caller: &str) -> Value {
        let collection = &self.collections[record.collection];
        let fields = entries(&collection.fields).map(|(name, field)| {
            match self.admits(&field["visible"], caller, record.owner) {
                true => (name, record.cells[name].clone()),
                false => (name, ABSENT.into()),
            }
        });
        fields.chain(collection.dropped.iter().map(|name| (name, ABSENT.into()))).collect()
    }
}
