//! Conditional writes, alone or as one transaction.

use std::collections::HashMap;

use aws_sdk_dynamodb::error::BuildError;
use aws_sdk_dynamodb::primitives::Blob;
use aws_sdk_dynamodb::types::{AttributeValue, ConditionCheck, Delete, Put, TransactWriteItem, Update};
use futures::{StreamExt, TryStreamExt, stream};
use serde::Serialize;

use super::item::{Attributes, COUNT, DOCUMENT, PARTITION, REVISION, index_names};
use super::shards::next_shard;
use super::{IndexEntry, Key, Query, Store, Stored, failed};
use crate::error::{Error, MAX_ATTEMPTS, Result, back_off, require};
use crate::keys::random_id;
use crate::raw_json;

/// DynamoDB's limit for one transaction.
pub const MAX_WRITES: usize = 100;
/// DynamoDB's 400 KB for an item, less room for its keys and a margin.
const MAX_DOCUMENT_BYTES: usize = 390_000;
/// What any change by a caller may leave. The rest is for the server's own changes, which must not fail.
const MAX_CHANGED_BYTES: usize = 385_000;
/// What a caller may grow their data to. Escapes and digits can lengthen a document that holds no more.
const MAX_GROWN_BYTES: usize = 380_000;

const WRITES_AT_ONCE: usize = 4;

/// Reasons for which DynamoDB cancels a transaction that may go through as it is. The SDK retries none.
const TRANSIENT_REASONS: [&str; 3] = ["TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded"];

#[derive(Clone, Debug)]
pub struct Write {
    pub(super) key: Key,
    action: Action,
    pub(super) expect: Expect,
    /// The key is that of the first shard, and the commit chooses which one to use.
    is_on_any_shard: bool,
}

#[derive(Clone, Debug)]
enum Action {
    Put { document: String, entries: Vec<IndexEntry> },
    Delete,
    Add(i64),
    Check,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expect {
    Anything,
    Absent,
    Present,
    Revision(String),
    /// A missing counter is 0.
    CountAtMost(i64),
    CountIs(i64),
    /// For a positive count.
    CountAtLeast(i64),
}

impl Expect {
    /// That a document is as a read found it: unchanged, or still absent.
    pub fn as_read<T>(found: Option<&Stored<T>>) -> Self {
        found.map_or(Self::Absent, Stored::unchanged)
    }
}

impl Write {
    pub fn put(key: Key, value: &impl Serialize) -> Result<Self> {
        let document = raw_json::to_string(value).map_err(|error| Error::internal("encoding a document", error))?;
        require(document.len() <= MAX_DOCUMENT_BYTES, too_large)?;
        Ok(Self::new(key, Action::Put { document, entries: Vec::new() }))
    }

    pub fn delete(key: Key) -> Self {
        Self::new(key, Action::Delete)
    }

    pub fn add(key: Key, amount: i64) -> Self {
        Self::new(key, Action::Add(amount))
    }

    pub fn check(key: Key, expect: Expect) -> Self {
        Self::new(key, Action::Check).only_if(expect)
    }

    fn new(key: Key, action: Action) -> Self {
        Self { key, action, expect: Expect::Anything, is_on_any_shard: false }
    }

    pub(super) fn on_any_shard(self) -> Self {
        Self { is_on_any_shard: true, ..self }
    }

    /// For a put that holds more of a caller's data than before.
    pub fn grown(self) -> Result<Self> {
        self.within(MAX_GROWN_BYTES)
    }

    /// For a caller's put that holds no more of their data than before.
    pub fn changed(self) -> Result<Self> {
        self.within(MAX_CHANGED_BYTES)
    }

    fn within(self, max_bytes: usize) -> Result<Self> {
        let fits = !matches!(&self.action, Action::Put { document, .. } if document.len() > max_bytes);
        require(fits, too_large).map(|()| self)
    }

    pub fn only_if(self, expect: Expect) -> Self {
        Self { expect, ..self }
    }

    /// A put leaves every index that it does not name.
    pub fn indexed(mut self, new_entries: Vec<IndexEntry>) -> Self {
        if let Action::Put { entries, .. } = &mut self.action {
            *entries = new_entries;
        }
        self
    }

    fn into_request(self, table: &str, shard: usize) -> std::result::Result<TransactWriteItem, BuildError> {
        let number = |value: i64| AttributeValue::N(value.to_string());
        let mut values = Attributes::new();
        let mut bind = |name: &str, value| drop(values.insert(name.into(), value));
        let or_missing = |holds| if holds { format!("attribute_not_exists({COUNT}) OR ") } else { String::new() };
        let condition = match self.expect {
            Expect::Anything => None,
            Expect::Absent => Some(format!("attribute_not_exists({PARTITION})")),
            Expect::Present => Some(format!("attribute_exists({PARTITION})")),
            Expect::Revision(revision) => {
                bind(":revision", AttributeValue::S(revision));
                Some(format!("{REVISION} = :revision"))
            }
            Expect::CountAtMost(most) => {
                bind(":most", number(most));
                Some(format!("{}{COUNT} <= :most", or_missing(most >= 0)))
            }
            Expect::CountIs(count) => {
                bind(":count", number(count));
                Some(format!("{}{COUNT} = :count", or_missing(count == 0)))
            }
            Expect::CountAtLeast(least) => {
                bind(":least", number(least));
                Some(format!("{COUNT} >= :least"))
            }
        };
        if let Action::Add(amount) = self.action {
            bind(":amount", number(amount));
        }
        let key = if self.is_on_any_shard { self.key.shard(shard) } else { self.key };
        let (key, values) = (key.attributes(), Some(values).filter(|values| !values.is_empty()));
        macro_rules! finish {
            ($builder:expr) => {
                $builder
                    .table_name(table)
                    .set_condition_expression(condition)
                    .set_expression_attribute_values(values)
                    .build()?
            };
        }
        let request = TransactWriteItem::builder();
        Ok(match self.action {
            Action::Put { document, entries } => {
                request.put(finish!(Put::builder().set_item(Some(item(key, document, entries)))))
            }
            Action::Delete => request.delete(finish!(Delete::builder().set_key(Some(key)))),
            Action::Add(_) => request.update(finish!(
                Update::builder().set_key(Some(key)).update_expression(format!("ADD {COUNT} :amount"))
            )),
            Action::Check => request.condition_check(finish!(ConditionCheck::builder().set_key(Some(key)))),
        }
        .build())
    }
}

fn too_large() -> String {
    format!("this would make one stored item larger than {MAX_GROWN_BYTES} bytes")
}

fn item(key: Attributes, document: String, entries: Vec<IndexEntry>) -> Attributes {
    let mut item: HashMap<_, _> = key;
    item.insert(REVISION.into(), AttributeValue::S(random_id(16)));
    item.insert(DOCUMENT.into(), AttributeValue::S(document));
    for entry in entries {
        let [_, partition, position] = index_names(entry.slot);
        item.insert(partition, AttributeValue::S(entry.partition));
        item.insert(position, AttributeValue::B(Blob::new(entry.position)));
    }
    item
}

impl Store {
    /// All of the writes or none. A condition that fails is [`Error::Conflict`].
    ///
    /// Even one write goes as a transaction: its request token makes the SDK's own retries safe.
    pub async fn commit(&self, writes: Vec<Write>) -> Result {
        let mut attempt = 1;
        loop {
            let shard = next_shard();
            let items = writes.iter().map(|write| write.clone().into_request(&self.table, shard));
            let items =
                items.collect::<std::result::Result<_, _>>().map_err(|error| failed("TransactWriteItems", error))?;
            let Some(reasons) = self.driver.transact(items).await? else { return Ok(()) };
            if reasons.iter().any(|reason| reason == "ConditionalCheckFailed") {
                return Err(Error::Conflict);
            }
            if attempt == MAX_ATTEMPTS || !reasons.iter().any(|reason| TRANSIENT_REASONS.contains(&reason.as_str())) {
                return Err(Error::internal("TransactWriteItems was cancelled", reasons.join(", ")));
            }
            back_off(attempt).await;
            attempt += 1;
        }
    }

    /// Puts and deletes items outside any transaction, which costs half as much. It is for items that never change and
    /// that no transaction names, so conditions are ignored.
    pub async fn write_each(&self, writes: Vec<Write>) -> Result {
        let write = async |Write { key, action, .. }| match action {
            Action::Put { document, entries } => self.driver.put(item(key.attributes(), document, entries)).await,
            Action::Delete => self.driver.delete(key.attributes()).await,
            Action::Add(_) | Action::Check => Err(Error::Internal("this write needs a transaction".into())),
        };
        let writes: Vec<_> = writes.into_iter().map(write).collect();
        stream::iter(writes).buffer_unordered(WRITES_AT_ONCE).try_collect().await
    }

    /// Deletes a whole partition, which nobody else writes to any more.
    pub async fn clear(&self, partition: String) -> Result {
        let mut query = Query::of(partition);
        loop {
            let page = self.next_page(&mut query, MAX_WRITES).await?;
            let deletes: Vec<Write> = page.items.into_iter().map(|item| Write::delete(item.key)).collect();
            if !deletes.is_empty() {
                self.commit(deletes).await?;
            }
            if page.is_last {
                return Ok(());
            }
        }
    }
}
