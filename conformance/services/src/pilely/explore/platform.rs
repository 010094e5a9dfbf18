//! The model of what surrounds a service: people's accounts, and the owner's groups.

use std::collections::{BTreeSet, HashMap};

use bythebook_engine::scenario::OperationSteps;
use indexmap::IndexMap;
use serde_json::Value;

use super::account::DAY;
use super::{Access, Account, Allowance, HOUR, MINUTE, person};
use crate::explore::{Random, Refusals, Scope, enumeration, id_of};
use crate::platform::identity::{Identity, OWNER};

const MAX_GROUPS: usize = 3;
/// They fall on both sides of the manuals' delays of 1, 10 and 65 minutes, and of a day.
const SHORT_ADVANCES: [u64; 8] =
    [MINUTE, 2 * MINUTE, 4 * MINUTE, 7 * MINUTE, 12 * MINUTE, 50 * MINUTE, 70 * MINUTE, DAY];
const LONG_ADVANCES: [u64; 4] = [DAY, 4 * DAY, 7 * DAY - HOUR, 7 * DAY + HOUR];

/// A change that is made through the control API. People are given by name.
#[derive(Clone)]
pub enum Change {
    Group { name: String, members: Vec<&'static str> },
    Membership { group: String, member: &'static str, joins: bool },
    Archive { group: String },
    Traffic { of: &'static str, used_up: bool },
    Allowance { of: &'static str, allowance: Allowance },
    Clock { of: &'static str, ms: u64 },
}

#[derive(Default)]
pub struct Platform {
    groups: IndexMap<String, Group>,
    accounts: HashMap<String, Account>,
}

struct Group {
    members: BTreeSet<&'static str>,
    is_archived: bool,
}

impl Change {
    pub fn simpler(&self) -> Vec<Self> {
        let Self::Group { name, members } = self else { return Vec::new() };
        let without = |gone| members.iter().copied().filter(move |member| member != gone).collect();
        members.iter().map(|gone| Self::Group { name: name.clone(), members: without(gone) }).collect()
    }

    /// The changes that take every restriction off a person's account.
    pub fn restoring(of: &'static str) -> [Self; 2] {
        [Self::Traffic { of, used_up: false }, Self::Allowance { of, allowance: Allowance::Lifted }]
    }
}

impl Platform {
    pub fn account(&self, name: &str) -> Account {
        self.accounts.get(name).copied().unwrap_or_default()
    }

    pub fn account_mut(&mut self, name: &str) -> &mut Account {
        self.accounts.entry(name.into()).or_default()
    }

    /// `None` for a change that names something which is not there, or that changes nothing.
    pub fn apply(&mut self, change: &Change) -> Option<OperationSteps> {
        Some(OperationSteps::setting(match change {
            Change::Group { name, members } => {
                self.groups
                    .insert(name.clone(), Group { members: members.iter().copied().collect(), is_archived: false });
                if members.is_empty() {
                    format!("Given an empty group \"{name}\"")
                } else {
                    format!("Given a group \"{name}\" with {}", enumeration(members))
                }
            }
            Change::Membership { group, member, joins } => {
                let members = &mut self.active_mut(group)?.members;
                let is_news = if *joins { members.insert(member) } else { members.remove(member) };
                is_news.then(|| {
                    format!("Given {member} {} the group \"{group}\"", if *joins { "joins" } else { "leaves" })
                })?
            }
            Change::Archive { group } => {
                self.active_mut(group)?.is_archived = true;
                format!("Given the group \"{group}\" is archived")
            }
            Change::Traffic { of, used_up } => {
                let before = std::mem::replace(&mut self.account_mut(of).traffic_used_up, *used_up);
                let state = if *used_up { "used up" } else { "topped up" };
                (before != *used_up).then(|| format!("Given {}'s traffic is {state}", person(of)))?
            }
            Change::Allowance { of, allowance } => {
                self.account_mut(of).set_allowance(*allowance)?;
                let state = match allowance {
                    Allowance::Lifted => "allowance is lifted",
                    Allowance::Full => "storage is full",
                    Allowance::JustTooSmall => "storage is over the allowance",
                    Allowance::OneByte => "allowance is 1 byte",
                };
                format!("Given {}'s {state}", person(of))
            }
            Change::Clock { of, ms } => {
                self.account_mut(of).advance(*ms, *ms);
                format!("Given {}'s clock advances by {}", person(of), duration(*ms))
            }
        }))
    }

    /// Chooses a change, or on most turns `None`, which leaves the turn to the service. `payer` is one of the people
    /// who own data. A restricted account refuses most calls, so it is soon restored.
    pub fn choose(&self, random: &mut Random, scope: &Scope, payer: &'static str, turn: usize) -> Option<Change> {
        if scope.has("groups") && self.groups.len() < MAX_GROUPS && turn < 2 * MAX_GROUPS && random.chance(70) {
            return Some(Change::Group { name: format!("g{turn}"), members: random.some(members(scope), 45) });
        }
        let (of, account) = (payer, self.account(payer));
        if (account.traffic_used_up && random.chance(35)) || (scope.has("traffic") && turn > 15 && random.chance(2)) {
            return Some(Change::Traffic { of, used_up: !account.traffic_used_up });
        }
        if account.is_limited() && random.chance(9) {
            return Some(Change::Allowance { of, allowance: Allowance::Lifted });
        }
        if scope.has("allowance") && turn > 15 && random.chance(if account.is_limited() { 4 } else { 9 }) {
            let options = [(3, Allowance::Full), (2, Allowance::JustTooSmall), (1, Allowance::OneByte)];
            return Some(Change::Allowance { of, allowance: random.weighted(&options) });
        }
        if scope.has("clock") && turn > 10 && random.chance(if account.is_over() { 20 } else { 7 }) {
            let ms = random.pick(if account.is_over() { &LONG_ADVANCES } else { &SHORT_ADVANCES });
            return Some(Change::Clock { of, ms });
        }
        // Changes of membership are rare, because a target may need seconds to apply each.
        let (name, group) = random.any(&self.groups).filter(|_| random.chance(4))?;
        if random.chance(20) {
            return Some(Change::Archive { group: name.clone() });
        }
        let member = random.any(members(scope))?;
        Some(Change::Membership { group: name.clone(), member, joins: !group.members.contains(member) })
    }

    /// A group's id, or null.
    pub fn choose_group(&self, random: &mut Random, percent: u32) -> Value {
        random.any(self.groups.keys()).filter(|_| random.chance(percent)).map(|name| id_of(name)).into()
    }

    /// Whether a setting of this person's data may take the value. `None` for a group that was never made.
    pub fn is_usable(&self, setting: &Value, by: &str) -> Option<bool> {
        if setting.is_null() {
            return Some(true);
        }
        let (_, group) = self.groups.iter().find(|(name, _)| *setting == id_of(name))?;
        Some(!group.is_archived && by == OWNER)
    }

    /// The ids of the active groups that count for a caller.
    pub fn groups_of(&self, identity: &Identity) -> BTreeSet<String> {
        let is_caller = |member: &&str| match (Identity::parse(member, false), identity) {
            (Ok(Identity::Person { name: member, .. }), Identity::Person { name, .. }) => member == *name,
            (member, _) => member.is_ok_and(|member| member == *identity),
        };
        let joined = self.groups.iter().filter(|(_, group)| !group.is_archived && group.members.iter().any(is_caller));
        joined.map(|(name, _)| id_of(name)).collect()
    }

    /// The refusals that come of the caller's rights and of the state of the `payer`'s account. Someone who is refused
    /// anyway may be told of their own account instead. `None` if the answer depends on a few minutes.
    pub fn refusals(&self, payer: &str, identity: &Identity, is_admitted: bool, access: Access) -> Option<Refusals> {
        let caller = if let Identity::Person { name, .. } = identity { name.as_str() } else { "" };
        let mut refusals = Refusals::default();
        refusals.add_if(!is_admitted || (caller != payer && self.account(payer).shuts_others_out()), "404");
        if caller == payer || refusals.any() {
            self.account(caller).add_refusals(access, &mut refusals)?;
        }
        Some(refusals)
    }

    fn active_mut(&mut self, name: &str) -> Option<&mut Group> {
        self.groups.get_mut(name).filter(|group| !group.is_archived)
    }
}

/// The callers whose phrase can also name a member of a group.
pub fn members(scope: &Scope) -> Vec<&'static str> {
    let is_member =
        |phrase: &&str| *phrase == "the owner" || phrase.starts_with("the backend") || !phrase.contains(' ');
    scope.callers.iter().map(|(_, phrase)| *phrase).filter(is_member).collect()
}

fn duration(ms: u64) -> String {
    let units = [(DAY, "day"), (HOUR, "hour")];
    let (length, unit) = units.into_iter().find(|(length, _)| ms.is_multiple_of(*length)).unwrap_or((MINUTE, "minute"));
    format!("{} {unit}{}", ms / length, if ms == length { "" } else { "s" })
}
