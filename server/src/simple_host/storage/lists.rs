//! The items of lists and the records of Personal names, live and deleted.

use serde::{Deserialize, Serialize};

use super::documents::Text;
use super::transaction::padded;
use super::{Action, KeyPrefix, Name, SiteTransaction, digest};
use crate::error::{Error, Result};
use crate::raw_json::RawJson;
use crate::simple_host::dialect::Paging;
use crate::simple_host::kinds::Kind;
use crate::simple_host::reply::not_found;
use crate::simple_host::savers::mailbox_of;
use crate::store::{Key, Write};

#[derive(Clone, Serialize, Deserialize)]
pub struct Item {
    pub id: u64,
    /// Without the stamps, which are added for each reader who may see them.
    pub data: RawJson,
    pub is_stamped: bool,
    pub sender: Option<String>,
    pub created_ms: u64,
    pub version: u64,
    /// Its newest change in the history, or its own id before it has one. An item from format 1 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_change: Option<u64>,
}

/// An item in Recently deleted.
#[derive(Serialize, Deserialize)]
pub struct Trashed {
    pub item: Item,
    pub deleted_ms: u64,
    /// The visitor who may undo it.
    pub by: Option<String>,
    /// The change that deleted it.
    pub change: u64,
}

/// An entry of the index from mailboxes to their live items.
#[derive(Serialize, Deserialize)]
pub struct Sent {
    pub id: u64,
    pub email: String,
}

impl Item {
    fn bytes(&self) -> u64 {
        self.data.get().len() as u64
    }
}

impl SiteTransaction<'_> {
    pub fn new_item(&mut self, name: &Name, data: RawJson, sender: Option<&str>) -> Item {
        let is_stamped = name.rules.kind == Kind::Entries && sender.is_some();
        let id = self.next_id();
        Item {
            id,
            last_change: Some(id),
            data,
            is_stamped,
            sender: sender.map(String::from),
            created_ms: self.now_ms,
            version: 1,
        }
    }

    pub async fn item(&self, name: &Name, id: u64) -> Result<Option<Item>> {
        self.get(self.key(KeyPrefix::Items, &name.scope(), padded(id))).await
    }

    pub async fn trashed(&self, name: &Name, id: u64) -> Result<Option<Trashed>> {
        let found = self.get(self.key(KeyPrefix::Trash, &name.scope(), padded(id))).await?;
        Ok(found.filter(|trashed| self.trash_expiry_ms(trashed) > self.now_ms))
    }

    pub async fn live_or_trashed(&self, name: &Name, id: u64) -> Result<Option<Item>> {
        match self.item(name, id).await? {
            None => Ok(self.trashed(name, id).await?.map(|trashed| trashed.item)),
            live => Ok(live),
        }
    }

    pub async fn record_of(&self, name: &Name, email: &str) -> Result<Option<Item>> {
        self.require_whole(KeyPrefix::Items, &name.scope())?;
        let record = self.get(self.key(KeyPrefix::Items, &name.scope(), digest(email.as_bytes()))).await?;
        Ok(record.filter(|_| !self.is_being_cleared(&name.name)))
    }

    /// The live items from this address with any `+tag`, oldest first.
    pub async fn sent_from(&self, name: &Name, email: &str) -> Result<Vec<Sent>> {
        self.all(self.scope(KeyPrefix::Senders, &senders_scope(name, email))).await
    }

    pub fn sender_key(&self, name: &Name, email: &str, id: u64) -> Key {
        self.key(KeyPrefix::Senders, &senders_scope(name, email), padded(id))
    }

    /// A page of the list as of the name's revision, and whether more follow.
    pub async fn items(&self, name: &Name, paging: &Paging) -> Result<(Vec<Item>, bool)> {
        let before = Some(paging.before.unwrap_or(u64::MAX).min(name.last_id + 1));
        let page = self.newest(KeyPrefix::Items, &name.scope(), &Paging { before, ..*paging }).await?;
        self.require_no_bulk_since().await.map(|()| page)
    }

    /// A page of what exactly this address sent, and whether more follow.
    pub async fn items_of(&self, name: &Name, email: &str, paging: &Paging) -> Result<(Vec<Item>, bool)> {
        let (scope, mut keys) = (senders_scope(name, email), Vec::new());
        let mut rest =
            Paging { limit: paging.limit + 1, before: Some(paging.before.unwrap_or(u64::MAX).min(name.last_id + 1)) };
        while keys.len() <= paging.limit {
            let (sent, has_more) = self.newest::<Sent>(KeyPrefix::Senders, &scope, &rest).await?;
            let own = sent.iter().filter(|sent| sent.email == email);
            keys.extend(own.map(|sent| self.key(KeyPrefix::Items, &name.scope(), padded(sent.id))));
            match sent.last().filter(|_| has_more) {
                Some(last) => rest.before = Some(last.id),
                None => break,
            }
        }
        let has_more = keys.len() > paging.limit;
        keys.truncate(paging.limit);
        let batch = self.store.get_many(keys.clone()).await?;
        let items = keys.iter().map(|key| Ok(batch.get::<Item>(key)?.ok_or(Error::Conflict)?.value));
        Ok((items.collect::<Result<_>>()?, has_more))
    }

    /// Changes nothing where it refuses.
    pub fn insert(&mut self, name: &mut Name, item: &Item) -> Result {
        let (limits, settings) = (&self.host.limits, &self.site.settings);
        let (most, code) = match name.rules.kind {
            Kind::Entries => (settings.max_entries.unwrap_or(limits.entries_max), "list_full"),
            Kind::Board => (settings.max_board_items.unwrap_or(limits.board_max), "list_full"),
            Kind::Mine => (settings.max_people.unwrap_or(limits.people_max), "people_full"),
            Kind::Shared | Kind::Content => (u64::MAX, ""),
        };
        if name.count >= most {
            return Err(Error::refused(409, code, format!("this name holds at most {most}")));
        }
        self.resize(0, item.bytes())?;
        (name.count, name.bytes) = (name.count + 1, name.bytes + item.bytes());
        name.last_added_ms = name.last_added_ms.max(Some(item.created_ms));
        self.write(Write::put(self.slot(KeyPrefix::Items, name, item), item)?);
        if let Some((key, sent)) = self.index_entry(name, item) {
            self.write(Write::put(key, &sent)?);
        }
        Ok(())
    }

    pub fn remove(&mut self, name: &mut Name, item: &Item) -> Result {
        (name.count, name.bytes) = (name.count.saturating_sub(1), name.bytes.saturating_sub(item.bytes()));
        self.write(Write::delete(self.slot(KeyPrefix::Items, name, item)));
        if let Some((key, _)) = self.index_entry(name, item) {
            self.write(Write::delete(key));
        }
        self.resize(item.bytes(), 0)
    }

    /// Gives a list's item new data, and keeps the old in the history.
    pub fn edit(&mut self, name: &mut Name, item: &mut Item, action: Action, data: RawJson) -> Result {
        let before = Text::Inline(item.data.clone());
        self.record(&name.scope(), action, Some(item), Some(before))?;
        self.rewrite(name, item, data)
    }

    /// Moves a list's item to Recently deleted.
    pub fn delete(&mut self, name: &mut Name, mut item: Item, by: Option<String>) -> Result {
        let change = self.record(&name.scope(), Action::Delete, Some(&mut item), None)?;
        self.discard(name, Trashed { item, deleted_ms: self.now_ms, by, change })
    }

    pub fn revive(&mut self, name: &mut Name, item: &Item) -> Result {
        self.insert(name, item)?;
        self.write(Write::delete(self.slot(KeyPrefix::Trash, name, item)));
        Ok(())
    }

    /// Commits the return of one item from Recently deleted.
    pub async fn restore(&mut self, name: &mut Name, id: u64) -> Result<Item> {
        let item = self.trashed(name, id).await?.ok_or_else(not_found)?.item;
        self.revive(name, &item)?;
        self.save(name).await.map(|()| item)
    }

    /// Commits a person's new record, or its deletion. The old one goes to their own history.
    pub async fn save_record(
        &mut self,
        name: &mut Name,
        email: &str,
        action: Action,
        data: Option<RawJson>,
    ) -> Result<Option<Item>> {
        let mut record = self.record_of(name, email).await?;
        if record.is_some() || data.is_some() {
            self.record(
                &name.scope_of(email),
                action,
                None,
                record.as_ref().map(|old| Text::Inline(old.data.clone())),
            )?;
        }
        // What an owner's clear took must not come back over what the person has done since.
        self.write(Write::delete(self.key(KeyPrefix::Trash, &name.scope(), digest(email.as_bytes()))));
        match (&mut record, data) {
            (Some(old), Some(data)) => self.rewrite(name, old, data)?,
            (None, Some(data)) => {
                let new = record.insert(self.new_item(name, data, Some(email)));
                self.insert(name, new)?;
            }
            (_, None) => record.take().map_or(Ok(()), |old| self.remove(name, &old))?,
        }
        self.save(name).await.map(|()| record)
    }

    pub fn trash_expiry_ms(&self, trashed: &Trashed) -> u64 {
        trashed.deleted_ms + self.host.limits.deleted_ms
    }

    pub(super) fn discard(&mut self, name: &mut Name, trashed: Trashed) -> Result {
        self.write(Write::put(self.slot(KeyPrefix::Trash, name, &trashed.item), &trashed)?);
        self.remove(name, &trashed.item)
    }

    fn rewrite(&mut self, name: &mut Name, item: &mut Item, data: RawJson) -> Result {
        let old_bytes = item.bytes();
        (item.data, item.version) = (data, item.version + 1);
        name.bytes = name.bytes.saturating_sub(old_bytes) + item.bytes();
        self.write(Write::put(self.slot(KeyPrefix::Items, name, item), item)?);
        self.resize(old_bytes, item.bytes())
    }

    /// A Personal record is found by its person, and any other item by its id.
    fn slot(&self, prefix: KeyPrefix, name: &Name, item: &Item) -> Key {
        let person = item.sender.as_ref().filter(|_| name.rules.kind == Kind::Mine);
        self.key(prefix, &name.scope(), person.map_or_else(|| padded(item.id), |email| digest(email.as_bytes())))
    }

    fn index_entry(&self, name: &Name, item: &Item) -> Option<(Key, Sent)> {
        let email = item.sender.clone().filter(|_| name.rules.kind.is_list())?;
        Some((self.sender_key(name, &email, item.id), Sent { id: item.id, email }))
    }
}

impl Name {
    /// Where one person's history of a Personal name is.
    pub fn scope_of(&self, email: &str) -> String {
        format!("{}:{}", self.scope(), digest(email.as_bytes()))
    }
}

fn senders_scope(name: &Name, email: &str) -> String {
    name.scope_of(&mailbox_of(email))
}
