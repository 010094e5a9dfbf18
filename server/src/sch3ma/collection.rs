//! A collection's definition, and the changes to it.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::access::{Action, Rule, Term};
use super::field::{Field, Options};
use super::ids::{is_name, new_slot};
use super::project::Project;
use super::reply::invalid_definition;
use super::storage::Record;
use super::value::Kind;
use super::{Limits, MAX_NAMES};
use crate::error::{Error, Result, require, shown};
use crate::raw_json::RawJson;
use crate::web::Object;

/// The built-in collection of identities. This is its slot too.
pub const USERS: &str = "users";
/// The built-in collection of grants. This is its slot too.
pub const GRANTS: &str = "_grants";
pub const USER_PREFIX: &str = "usr";
pub const GRANT_PREFIX: &str = "grt";
pub const SYSTEM_COLUMNS: [&str; 5] = ["id", "created_at", "updated_at", "version", "deleted_at"];

/// Each reference takes up to three of the 100 items of a record's transaction.
const MAX_REFERENCES: usize = 20;
const MAX_DEFINITION_BYTES: usize = 64 << 10;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Collection {
    pub name: String,
    /// Names it in records and keys, so that a later collection of the same name finds none of them.
    pub slot: String,
    /// New with each change.
    pub revision: String,
    pub prefix: String,
    pub rules: IndexMap<Action, Rule>,
    pub fields: IndexMap<String, Field>,
    /// The field that every `owner:` term names.
    owner: Option<String>,
    pub dropped: Vec<Dropped>,
}

/// A field whose values are still kept.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dropped {
    name: String,
    kind: Kind,
    to: Option<String>,
    pub slot: String,
    pub expires_ms: u64,
}

#[derive(Serialize)]
pub struct Definition<'a> {
    name: &'a str,
    prefix: &'a str,
    rules: &'a IndexMap<Action, Rule>,
    fields: IndexMap<&'a str, &'a Options>,
}

impl Collection {
    pub fn new(name: &str, prefix: &str) -> Self {
        Self { name: name.into(), prefix: prefix.into(), slot: new_slot(), ..Self::default() }
    }

    /// With no rules, it is for the secret key alone.
    pub fn users() -> Self {
        let field = |name: &str, kind| (name.into(), Field { slot: name.into(), options: Options::of(kind) });
        let fields = [field("email", Kind::Text), field("is_anonymous", Kind::Boolean)].into();
        Self { slot: USERS.into(), fields, ..Self::new(USERS, USER_PREFIX) }
    }

    pub fn definition(&self) -> Definition<'_> {
        let fields = self.fields.iter().map(|(name, field)| (name.as_str(), &field.options)).collect();
        Definition { name: &self.name, prefix: &self.prefix, rules: &self.rules, fields }
    }

    pub fn owner_field(&self) -> Option<(&str, &Field)> {
        self.fields.get_key_value(self.owner.as_ref()?).map(|(name, field)| (name.as_str(), field))
    }

    pub fn owner_of<'a>(&self, record: &'a Record) -> Option<&'a str> {
        record.references.get(&self.owner_field()?.1.slot).map(String::as_str)
    }

    pub fn field_in(&self, slot: &str) -> Option<&Field> {
        self.fields.values().find(|field| field.slot == slot)
    }

    /// Whether values in this slot are still wanted.
    pub fn keeps(&self, slot: &str) -> bool {
        self.field_in(slot).is_some() || self.dropped.iter().any(|dropped| dropped.slot == slot)
    }

    /// The other collections that it refers to.
    pub fn targets(&self) -> BTreeSet<String> {
        let targets = self.fields.values().filter_map(|field| field.options.to.clone());
        targets.filter(|to| to != USERS && *to != self.name).collect()
    }

    /// Merges the body's `rules` and `fields` by key. Null removes one.
    pub fn changed(&self, body: &Object, project: &Project, limits: &Limits, now_ms: u64) -> Result<Self> {
        let mut changed = self.clone();
        changed.merge(body, project, limits, now_ms).map_err(as_invalid_definition)?;
        Ok(changed)
    }

    fn merge(&mut self, body: &Object, project: &Project, limits: &Limits, now_ms: u64) -> Result {
        for (name, rule) in body.optional::<Object>("rules", "an object")?.unwrap_or_default().0 {
            let action = RawJson::of(&name).parse();
            let action = action.ok_or_else(|| Error::bad_request(format!("there is no rule {}", shown(&name))))?;
            match rule.parse().ok_or_else(|| Error::bad_request(format!("`{name}` must be {}", Rule::EXPECTED)))? {
                Some(rule) => {
                    require_declared(&rule, project)?;
                    self.rules.insert(action, rule);
                }
                None => drop(self.rules.shift_remove(&action)),
            }
        }
        let fields = body.optional::<Object>("fields", "an object")?.unwrap_or_default().0;
        require(fields.len() <= 2 * MAX_NAMES, too_many_fields)?;
        for (name, given) in fields {
            let in_field = |error: Error| {
                error.with(|refusal| refusal.reason = format!("the field {}: {}", shown(&name), refusal.reason))
            };
            match given.parse::<Option<Object>>().ok_or_else(|| Error::bad_request("it must be an object")) {
                Ok(Some(given)) => Options::parse(&given, limits.json_bytes)
                    .and_then(|options| self.set_field(&name, options, project, now_ms)),
                Ok(None) => self.drop_field(&name, now_ms + limits.dropped_field_ms),
                Err(error) => Err(error),
            }
            .map_err(in_field)?;
        }
        self.owner = self.find_owner()?;
        self.require_within_limits()
    }

    fn set_field(&mut self, name: &str, options: Options, project: &Project, now_ms: u64) -> Result {
        require(is_name(name), || "a name is up to 63 lower-case letters, digits and `_`, from a letter on".into())?;
        require(!SYSTEM_COLUMNS.contains(&name), || "every record has this column already".into())?;
        let exists = |to: &String| to == USERS || *to == self.name || project.is_live(to);
        require(options.to.as_ref().is_none_or(exists), || "`to` names no collection".into())?;
        options.visible.iter().try_for_each(|rule| require_declared(rule, project))?;
        let is_alike = |kind: Kind, to: &Option<String>| kind == options.kind && *to == options.to;
        let is_recoverable = |old: &Dropped| old.name == name && is_alike(old.kind, &old.to) && old.expires_ms > now_ms;
        let slot = if let Some(old) = self.fields.get(name) {
            require(is_alike(old.options.kind, &old.options.to), || "`type` and `to` cannot change".into())?;
            old.slot.clone()
        } else {
            self.dropped.iter().position(is_recoverable).map_or_else(new_slot, |index| self.dropped.remove(index).slot)
        };
        self.fields.insert(name.into(), Field { slot, options });
        Ok(())
    }

    fn drop_field(&mut self, name: &str, expires_ms: u64) -> Result {
        let field =
            self.fields.shift_remove(name).ok_or_else(|| Error::bad_request("there is no such field to drop"))?;
        let Field { slot, options: Options { kind, to, .. } } = field;
        self.dropped.push(Dropped { name: name.into(), kind, to, slot, expires_ms });
        Ok(())
    }

    fn find_owner(&self) -> Result<Option<String>> {
        let rules = self.rules.values().chain(self.fields.values().filter_map(|field| field.options.visible.as_ref()));
        let owner = |term: &Term| if let Term::Owner(name) = term { Some(name.clone()) } else { None };
        let mut owners: BTreeSet<String> = rules.flat_map(Rule::terms).filter_map(owner).collect();
        require(owners.len() <= 1, || "all `owner:` terms of a collection must name the same field".into())?;
        let Some(name) = owners.pop_first() else { return Ok(None) };
        let is_of_users = self.fields.get(&name).is_some_and(|field| field.options.to.as_deref() == Some(USERS));
        require(is_of_users, || format!("`owner:{name}` needs a field `{name}` that is a reference to `users`"))?;
        Ok(Some(name))
    }

    fn require_within_limits(&self) -> Result {
        let kinds = self.fields.values().map(|field| field.options.kind).chain(self.dropped.iter().map(|old| old.kind));
        require(self.fields.len() <= MAX_NAMES, too_many_fields)?;
        require(kinds.filter(|&kind| kind == Kind::Reference).count() <= MAX_REFERENCES, || {
            format!("a collection has at most {MAX_REFERENCES} references, with those that can still be recovered")
        })?;
        require(self.dropped.len() <= 2 * MAX_NAMES, || {
            format!("a collection keeps at most {} dropped fields; wait for some to expire", 2 * MAX_NAMES)
        })?;
        require(RawJson::of(&self.definition()).get().len() <= MAX_DEFINITION_BYTES, || {
            format!("a definition is at most {MAX_DEFINITION_BYTES} bytes of JSON")
        })
    }
}

pub fn as_invalid_definition(error: Error) -> Error {
    if let Error::Refused(refusal) = error { invalid_definition(refusal.reason) } else { error }
}

fn too_many_fields() -> String {
    format!("a collection has at most {MAX_NAMES} fields")
}

fn require_declared(rule: &Rule, project: &Project) -> Result {
    rule.terms().iter().try_for_each(|term| match term {
        Term::Grant(name) => {
            require(project.grants.contains_key(name), || format!("the grant `{name}` is not declared"))
        }
        _ => Ok(()),
    })
}
