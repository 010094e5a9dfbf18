//! Groups and their members.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::PilelyPlatform;
use crate::error::{Error, Result, require};
use crate::keys::random_id;
use crate::platform::{Account, Caller, Fault};
use crate::store::{Batch, Key, Write};

const ID_LENGTH: usize = 21;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Member {
    User(Uuid),
    App(Uuid),
}

#[derive(Serialize, Deserialize)]
struct Group {
    owner: Uuid,
}

/// The active groups that a caller is in.
#[derive(Clone, Debug, Default)]
pub struct Memberships {
    pub groups: BTreeSet<String>,
    /// The look-up failed, and these are only the last known. They may refuse a caller, so that an
    /// outage reveals nothing to strangers, but never admit one.
    pub unconfirmed: bool,
}

impl Member {
    /// `None` for a caller who cannot be in a group.
    pub fn of(caller: &Caller) -> Option<Self> {
        match *caller {
            Caller::Person { id, .. } => Some(Self::User(id)),
            Caller::Backend { app } => Some(Self::App(app)),
            _ => None,
        }
    }

    /// The item that lists the member's groups. One read of it serves all the group settings of a table.
    pub fn key(self) -> Key {
        match self {
            Self::User(id) => Key::new(format!("user#{id}"), "groups"),
            Self::App(id) => Key::new(format!("app#{id}"), "groups"),
        }
    }
}

impl Memberships {
    /// Leaves out the groups that `owner` has archived.
    pub fn from_batch(batch: &Batch, member: Option<Member>, owner: &Account) -> Result<Self> {
        let joined = member.map(|member| batch.get::<BTreeSet<String>>(&member.key())).transpose()?.flatten();
        let groups = joined.map(|joined| &joined.value - &owner.archived_groups).unwrap_or_default();
        Ok(Self { groups, unconfirmed: owner.fails(Fault::Groups) })
    }

    pub fn include(&self, group: Option<&String>) -> bool {
        group.is_some_and(|group| self.groups.contains(group))
    }

    /// Call it before a membership admits a caller. It fails if the look-up did.
    pub fn confirm(&self) -> Result {
        if self.unconfirmed { Err(Error::Internal("the membership look-up failed".into())) } else { Ok(()) }
    }
}

impl PilelyPlatform {
    pub async fn create_group(&self, owner: Uuid) -> Result<String> {
        self.account(owner).await?;
        let id = random_id(ID_LENGTH);
        self.store.commit(vec![Write::put(group_key(&id), &Group { owner })?]).await?;
        Ok(id)
    }

    pub async fn set_membership(&self, group: &str, member: Member, is_member: bool) -> Result {
        self.group_owner(group).await?.ok_or(Error::NotFound)?;
        match member {
            Member::User(id) => drop(self.account(id).await?),
            Member::App(id) => drop(self.app(id).await?),
        }
        let change = |groups: &mut BTreeSet<String>| {
            Ok(if is_member { groups.insert(group.into()) } else { groups.remove(group) })
        };
        self.store.update(&member.key(), || Ok(BTreeSet::new()), change, &[]).await.map(drop)
    }

    pub async fn archive_group(&self, group: &str) -> Result {
        let owner = self.group_owner(group).await?.ok_or(Error::NotFound)?;
        self.change_account(owner, |settings| settings.archived_groups.extend([group.into()])).await.map(drop)
    }

    /// The refusal is the same whether the group is unknown, archived or someone else's.
    pub async fn require_own_group(&self, account: &Account, setting: &str, group: &str) -> Result {
        let is_usable = self.group_owner(group).await? == Some(account.id) && !account.archived_groups.contains(group);
        require(is_usable, || format!("`{setting}` must name an active group that you own"))
    }

    async fn group_owner(&self, group: &str) -> Result<Option<Uuid>> {
        if group.len() != ID_LENGTH {
            return Ok(None);
        }
        Ok(self.store.get::<Group>(&group_key(group)).await?.map(|group| group.owner))
    }
}

fn group_key(id: &str) -> Key {
    Key::new(format!("group#{id}"), "group")
}
