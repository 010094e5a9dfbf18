//! The changes of the last days, each with what it replaced.

use serde::{Deserialize, Serialize};

use super::documents::Text;
use super::transaction::padded;
use super::{Item, KeyPrefix, SiteTransaction};
use crate::error::Result;
use crate::raw_json::RawJson;
use crate::simple_host::dialect::Paging;
use crate::simple_host::reply::not_found;
use crate::store::Write;

pub const STATE_SCOPE: &str = "state";

#[derive(Serialize, Deserialize)]
pub struct Change {
    pub id: u64,
    pub at_ms: u64,
    pub by: Option<String>,
    pub action: Action,
    pub item: Option<u64>,
    /// The item's change before this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) previous: Option<u64>,
    /// What the change replaced. A delete has none, as the item is in the trash.
    pub(super) before: Option<Text>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Replace,
    Edit,
    Delete,
    Clear,
    Restore,
}

impl SiteTransaction<'_> {
    /// Returns the change's id.
    pub fn record(
        &mut self,
        scope: &str,
        action: Action,
        item: Option<&mut Item>,
        before: Option<Text>,
    ) -> Result<u64> {
        let (id, about) = (self.next_id(), item.as_ref().map(|item| item.id));
        let previous = item.and_then(|item| item.last_change.as_mut()).map(|last| std::mem::replace(last, id));
        let change = Change { id, at_ms: self.now_ms, by: self.author.clone(), action, item: about, previous, before };
        self.write(Write::put(self.key(KeyPrefix::History, scope, padded(change.id)), &change)?);
        Ok(change.id)
    }

    pub async fn change(&self, scope: &str, id: u64) -> Result<Change> {
        let found = self.get(self.key(KeyPrefix::History, scope, padded(id))).await?;
        found.filter(|change| self.change_expiry_ms(change) > self.now_ms).ok_or_else(not_found)
    }

    /// A page of changes, and the cursor of the next.
    pub async fn changes(&self, scope: &str, paging: &Paging) -> Result<(Vec<Change>, Option<u64>)> {
        let (mut changes, has_more) = self.newest::<Change>(KeyPrefix::History, scope, paging).await?;
        changes.retain(|change| self.change_expiry_ms(change) > self.now_ms);
        let next = changes.last().filter(|_| has_more && changes.len() == paging.limit).map(|last| last.id);
        Ok((changes, next))
    }

    /// The data that a change replaced, if there was any.
    pub async fn before(&self, change: &Change) -> Result<Option<RawJson>> {
        Ok(Some(self.read(change.before.as_ref()).await?).filter(|_| change.before.is_some()))
    }

    pub(super) fn change_expiry_ms(&self, change: &Change) -> u64 {
        if change.id > self.site.history_floor { change.at_ms + self.host.limits.history_ms } else { 0 }
    }
}
