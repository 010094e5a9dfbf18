//! The apps of an episode, and its callers as each app's database sees them.

use crate::pilely::db::policy::{Actor, Kind};
use crate::pilely::explore::Platform;
use crate::platform::identity::{Identity, OTHER_APP, OWNER, STRANGER, STRANGERS_APP, THE_APP};

pub const CALLERS: &[(usize, &str)] = &[
    (12, "the owner"),
    (4, "the owner through the app"),
    (16, "alice"),
    (14, "bob"),
    (6, "carol"),
    (10, "the backend"),
    (5, "a visitor"),
    (1, "alice with their own token"),
    (1, "the owner's agent"),
    (1, "the owner through another app"),
    (3, "alice through another app"),
    (1, "the backend of another app"),
    (1, "a visitor of another app"),
    (1, "stranger with their own token"),
    (1, "the owner through a stranger's app"),
    (1, "alice through a stranger's app"),
];

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum App {
    #[default]
    First,
    /// It is the owner's too.
    Second,
    Strangers,
}

pub struct Requester {
    pub identity: Identity,
    pub actor: Actor,
    /// The name by which expressions refer to them. It is empty for a caller who cannot submit records.
    pub name: String,
}

impl App {
    pub const ALL: [Self; 3] = [Self::First, Self::Second, Self::Strangers];

    /// The name by which expressions refer to it.
    pub fn name(self) -> &'static str {
        [THE_APP, OTHER_APP, STRANGERS_APP][self as usize]
    }

    pub fn words(self) -> &'static str {
        ["the app", "another app", "a stranger's app"][self as usize]
    }

    pub fn owner(self) -> &'static str {
        if self == Self::Strangers { STRANGER } else { OWNER }
    }

    /// Its owner as a caller with their own token.
    pub fn owners_call(self) -> &'static str {
        if self == Self::Strangers { "stranger with their own token" } else { "the owner" }
    }
}

impl Requester {
    pub fn of(caller: &str, app: App, platform: &Platform) -> Self {
        let identity = Identity::parse(caller, true).unwrap_or(Identity::Nobody);
        let (kind, name) = match &identity {
            Identity::Person { name, through: None } if name == app.owner() => (Kind::Owner, app.owner()),
            Identity::Person { name, through: Some(through) } if through == app.name() => {
                (if name == app.owner() { Kind::Owner } else { Kind::Person }, name.as_str())
            }
            Identity::Backend { app: of } if of == app.name() => (Kind::Backend, app.name()),
            Identity::Visitor { app: of } if of == app.name() => (Kind::Visitor, ""),
            _ => (Kind::Outsider, ""),
        };
        Self { actor: Actor { kind, groups: platform.groups_of(&identity) }, name: name.into(), identity }
    }

    pub fn is_owner(&self) -> bool {
        self.actor.kind == Kind::Owner
    }

    /// What they are told when the allowance has no room. The manual hides it from others only where a file is the
    /// cause, and hides the owner's account elsewhere.
    pub fn no_room(&self) -> &'static str {
        if self.is_owner() { "402 storage_exceeded" } else { "402 storage_exceeded or 404" }
    }
}
