//! Credentials that exist already, for a deployed service with no control API.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::HeaderVariables;
use crate::caller::{Caller, Identity, OTHER_APP, OWNER, THE_APP, is_person};
use crate::outcome::{Result, Stop};

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReadyMade {
    #[serde(default = "modest_rate")]
    pub requests_per_second: std::num::NonZeroU32,
    people: BTreeMap<String, Person>,
    /// The owner's apps in which the suite may make and delete a database.
    #[serde(default)]
    pub disposable_apps: Vec<String>,
    #[serde(default)]
    groups: Vec<Group>,
    /// By service, and then by the words that scenarios use for the caller.
    callers: BTreeMap<String, BTreeMap<String, HeaderVariables>>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Person {
    pub id: String,
    pub handle: String,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    id: String,
    members: BTreeSet<String>,
}

fn modest_rate() -> std::num::NonZeroU32 {
    std::num::NonZeroU32::new(20).expect("20 is not zero")
}

impl ReadyMade {
    /// A misspelled name or an unset variable would otherwise show only as skips.
    pub fn validate(&self) -> std::result::Result<(), String> {
        if !self.people.contains_key(OWNER) {
            return Err(format!("[ready_made.people] needs `{OWNER}`"));
        }
        if let Some(name) = self.people.keys().find(|name| !is_person(name)) {
            return Err(format!("`{name}` under [ready_made.people] is no name that scenarios use"));
        }
        let members = self.groups.iter().flat_map(|group| &group.members);
        if let Some(phrase) = self
            .callers
            .values()
            .flat_map(BTreeMap::keys)
            .chain(members)
            .find(|phrase| Caller::parse(phrase, false).is_err())
        {
            return Err(format!("`{phrase}` under [ready_made] names no caller"));
        }
        self.callers.values().flat_map(BTreeMap::values).try_for_each(|headers| headers.credential().map(drop))
    }

    pub fn person(&self, name: &str) -> Result<&Person> {
        self.people.get(name).ok_or_else(|| Stop::not_listed(format!("person `{name}`")))
    }

    pub fn app(&self, name: &str) -> Result<&String> {
        let index = [THE_APP, OTHER_APP].iter().position(|standard| *standard == name);
        let index = index.ok_or_else(|| Stop::not_listed("apps but the owner's first two"))?;
        self.disposable_apps
            .get(index)
            .ok_or_else(|| Stop::not_listed(["disposable app", "second disposable app"][index]))
    }

    /// A group with exactly these members, other than those that the scenario already uses.
    pub fn group(&self, members: &BTreeSet<String>, is_taken: impl Fn(&String) -> bool) -> Result<&String> {
        let group = self.groups.iter().find(|group| group.members == *members && !is_taken(&group.id));
        let described =
            if members.is_empty() { "nobody".into() } else { Vec::from_iter(members.iter().cloned()).join(", ") };
        group.map(|group| &group.id).ok_or_else(|| Stop::not_listed(format!("spare group of {described}")))
    }

    pub fn headers(&self, service: &str, wanted: &Caller, through_app: bool) -> Result<&HeaderVariables> {
        let is_wanted = |identity: Identity| identity == wanted.identity;
        let mut listed = self.callers.get(service).into_iter().flatten();
        let found = listed
            .find(|(phrase, _)| Caller::parse(phrase, through_app).is_ok_and(|caller| is_wanted(caller.identity)));
        found
            .map(|(_, headers)| headers)
            .ok_or_else(|| Stop::not_listed(format!("caller `{}` for {service}", wanted.phrase)))
    }
}
