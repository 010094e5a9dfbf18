//! The explorer's model of simple-env: people's sets, and who may do what to them.

mod answers;
mod choose;
#[cfg(test)]
mod coverage;

use bythebook_engine::scenario::OperationSteps;
use bythebook_engine::target::Session;
use bythebook_engine::wire::json::text;
use indexmap::IndexMap;
use serde_json::Value;

use super::SimpleEnv;
use crate::explore::{Feature, NEW_ACCOUNTS, Random, Request, Scope, ServiceModel};
use crate::pilely::explore::{Allowance, Change, Platform, Size, can_call, person};
use crate::platform::identity::{Identity, OWNER};

/// The people who may own sets.
const PEOPLE: [&str; 3] = [OWNER, "alice", "bob"];
/// A value of some 2,600 digits, which is large even if the service compresses it.
const LARGE: &str = "${numbers(1, 900)|join}";
const LARGE_SIZE: Size = Size::between(800, 4_000);

#[derive(Clone)]
pub enum Operation {
    Call(Request),
    Platform(Change),
    /// Compares this person's usage with the sizes of their sets.
    CheckUsage {
        of: &'static str,
    },
    /// Compares every set with the writes that have succeeded.
    Audit,
}

#[derive(Default)]
pub struct Sets {
    platform: Platform,
    /// Every set by the name that steps use, including the deleted ones.
    sets: IndexMap<String, Set>,
    /// The owner of the set that the latest operation wrote.
    last_charged: Option<&'static str>,
}

struct Set {
    owner: &'static str,
    /// The label that `list` shows, or null.
    label: Value,
    /// The set's keys and values, or null once the set is deleted.
    values: Value,
    /// An object with the set's `read_group` and `write_group`.
    groups: Value,
}

impl ServiceModel for Sets {
    type Operation = Operation;

    const CALLERS: &[(usize, &str)] = &[
        (6, "the owner"),
        (5, "alice"),
        (4, "bob"),
        (5, "the backend"),
        (2, "the backend of another app"),
        (1, "the owner through the app"),
        (1, "alice through the app"),
        (1, "the owner's agent"),
        (1, "a visitor"),
    ];
    const FEATURES: &[Feature] = &[
        Feature { name: "groups", percent: 70, needs: &["groups"] },
        Feature { name: "traffic", percent: 35, needs: &["traffic"] },
        Feature { name: "usage", percent: 70, needs: &["storage"] },
        Feature { name: "allowance", percent: 55, needs: &["storage"] },
        Feature { name: "clock", percent: 65, needs: &["clock"] },
        Feature { name: "owners", percent: 55, needs: &[] },
        Feature { name: NEW_ACCOUNTS, percent: 100, needs: &[NEW_ACCOUNTS] },
        Feature { name: "awkward values", percent: 80, needs: &[] },
        Feature { name: "markdown", percent: 50, needs: &[] },
    ];
    const TURNS: usize = 60;
    const FIRST_CHECK_EPISODES: u64 = 12;
    const FURTHER_CHECK_EPISODES: &[u64] = &[37, 123];

    fn can_call(session: &Session, caller: &str) -> bool {
        can_call::<SimpleEnv>(session, caller)
    }

    fn choose(&self, random: &mut Random, scope: &Scope, turn: usize) -> Operation {
        choose::operation(self, random, scope, turn)
    }

    fn closing(&self, scope: &Scope) -> Vec<Operation> {
        let restores = PEOPLE.into_iter().flat_map(Change::restoring).map(Operation::Platform);
        let callers = PEOPLE.into_iter().filter(|name| scope.callers.iter().any(|(_, caller)| *caller == person(name)));
        let checks = callers.filter(|_| scope.has("usage")).map(|of| Operation::CheckUsage { of });
        restores.chain(checks).chain([Operation::Audit]).collect()
    }

    fn predict(&mut self, operation: &Operation) -> Option<OperationSteps> {
        self.last_charged = None;
        match *operation {
            Operation::Call(ref request) => self.answer(request),
            // An allowance is set from the usage, so that has to be right first.
            Operation::Platform(ref change @ Change::Allowance { of, allowance }) if allowance != Allowance::Lifted => {
                let check = self.usage_step(of).filter(|_| self.sets_of(of).any(|(_, set)| set.key_count() > 0))?;
                Some(OperationSteps::setting(check).and_always(self.platform.apply(change)?.full))
            }
            Operation::Platform(ref change) => self.platform.apply(change),
            Operation::CheckUsage { of } => self.usage_step(of).map(OperationSteps::looking),
            Operation::Audit => {
                let is_open = PEOPLE.iter().all(|name| !self.platform.account(name).shuts_others_out());
                is_open.then(|| OperationSteps::looking("Then no set has changed otherwise".into()))
            }
        }
    }

    fn simpler(operation: &Operation) -> Vec<Operation> {
        match operation {
            Operation::Call(request) => request.simpler("the owner").into_iter().map(Operation::Call).collect(),
            Operation::Platform(change) => change.simpler().into_iter().map(Operation::Platform).collect(),
            _ => Vec::new(),
        }
    }

    fn race(random: &mut Random, scope: &Scope) -> Vec<String> {
        super::race::steps(random, scope)
    }
}

impl Sets {
    fn sets_of<'a>(&'a self, owner: &'a str) -> impl Iterator<Item = (&'a String, &'a Set)> {
        self.sets.iter().filter(move |(_, set)| set.owner == owner && !set.values.is_null())
    }

    /// The step lists the sets, which takes traffic.
    fn usage_step(&self, of: &'static str) -> Option<String> {
        let can_list = !self.platform.account(of).traffic_used_up;
        can_list.then(|| format!("Then {}'s usage is the sum of their sets", person(of)))
    }
}

impl Set {
    fn admits(&self, caller: &str, route: &str, platform: &Platform) -> bool {
        let identity = identity(caller);
        let group = match route {
            "get" => text(&self.groups["read_group"]),
            "set" | "patch" => text(&self.groups["write_group"]),
            _ => "",
        };
        let can_be_member = matches!(identity, Identity::Person { through: None, .. } | Identity::Backend { .. });
        !self.values.is_null()
            && (caller == person(self.owner) || (can_be_member && platform.groups_of(&identity).contains(group)))
    }

    fn key_count(&self) -> usize {
        self.values.as_object().map_or(0, serde_json::Map::len)
    }
}

fn identity(caller: &str) -> Identity {
    Identity::parse(caller, false).unwrap_or(Identity::Nobody)
}
