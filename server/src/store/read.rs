//! Reads. All are strongly consistent, but for those of an index.

use std::collections::{HashMap, HashSet};

use aws_sdk_dynamodb::primitives::Blob;
use aws_sdk_dynamodb::types::AttributeValue;
use serde::de::DeserializeOwned;

use super::driver::QueryInput;
use super::item::{NAME, PARTITION, index_names};
use super::{Expect, Item, Key, Store, Stored};
use crate::error::{Error, Result, back_off};

/// DynamoDB's limit for one `BatchGetItem`.
const MAX_BATCH_KEYS: usize = 100;
/// DynamoDB returns at least one item of a batch or fails, so this only guards against an emulator.
const MAX_BATCH_ROUNDS: u32 = 110;

/// The items that a batch found.
pub struct Batch(HashMap<Key, Item>);

/// A stretch of one partition, in order.
#[derive(Clone, Debug, Default)]
pub struct Query {
    pub partition: String,
    pub index: Option<usize>,
    /// Both bounds are inclusive.
    pub low: Option<Vec<u8>>,
    pub high: Option<Vec<u8>>,
    /// The position of the last item that was already seen. It may lie outside the bounds.
    pub after: Option<Vec<u8>>,
    pub descending: bool,
}

#[derive(Default)]
pub struct Page {
    pub items: Vec<Item>,
    /// Nothing follows these items.
    pub is_last: bool,
}

impl Batch {
    pub fn get<T: DeserializeOwned>(&self, key: &Key) -> Result<Option<Stored<T>>> {
        self.0.get(key).map(Item::parse).transpose()
    }

    /// That the document is as this batch found it.
    pub fn as_read(&self, key: &Key) -> Expect {
        self.0.get(key).map_or(Expect::Absent, Item::unchanged)
    }

    pub fn count(&self, key: &Key) -> i64 {
        self.0.get(key).map_or(0, |item| item.count)
    }
}

impl Query {
    pub fn of(partition: String) -> Self {
        Self { partition, ..Self::default() }
    }

    /// Moving a bound up to the cursor costs the same at any depth, and cannot contradict the range
    /// as an `ExclusiveStartKey` can.
    fn bounds(&self) -> (Option<&Vec<u8>>, Option<&Vec<u8>>) {
        let (low, high, after) = (self.low.as_ref(), self.high.as_ref(), self.after.as_ref());
        if self.descending { (low, high.into_iter().chain(after).min()) } else { (low.max(after), high) }
    }
}

impl Store {
    pub async fn get<T: DeserializeOwned>(&self, key: &Key) -> Result<Option<Stored<T>>> {
        let found = self.driver.get(key.attributes()).await?;
        found.map(|attributes| Item::new(attributes, None).parse()).transpose()
    }

    pub async fn get_many(&self, keys: impl IntoIterator<Item = Key>) -> Result<Batch> {
        let keys: Vec<_> = keys.into_iter().collect::<HashSet<_>>().iter().map(Key::attributes).collect();
        let mut found = HashMap::new();
        for chunk in keys.chunks(MAX_BATCH_KEYS) {
            let mut wanted = chunk.to_vec();
            for round in 0.. {
                let items;
                (items, wanted) = self.driver.get_many(wanted).await?;
                let items = items.into_iter().map(|attributes| Item::new(attributes, None));
                found.extend(items.map(|item| (item.key.clone(), item)));
                match round {
                    _ if wanted.is_empty() => break,
                    MAX_BATCH_ROUNDS => {
                        return Err(Error::Internal("BatchGetItem keeps leaving keys unprocessed".into()));
                    }
                    _ => back_off(round).await,
                }
            }
        }
        Ok(Batch(found))
    }

    /// Up to `limit` items, and fewer where they pass DynamoDB's 1 MB. Moves the query past them.
    pub async fn next_page(&self, query: &mut Query, limit: usize) -> Result<Page> {
        let [index, partition, position] =
            query.index.map_or([String::new(), PARTITION.into(), NAME.into()], index_names);
        let (low, high) = query.bounds();
        let range = match (low, high) {
            (Some(low), Some(high)) if low > high => return Ok(Page { items: Vec::new(), is_last: true }),
            (Some(_), Some(_)) => format!(" AND {position} BETWEEN :low AND :high"),
            (Some(_), None) => format!(" AND {position} >= :low"),
            (None, Some(_)) => format!(" AND {position} <= :high"),
            (None, None) => String::new(),
        };
        let mut values = HashMap::from([(":partition".to_owned(), AttributeValue::S(query.partition.clone()))]);
        for (name, bound) in [(":low", low), (":high", high)] {
            let value = |bytes: &Vec<u8>| match query.index {
                Some(_) => AttributeValue::B(Blob::new(bytes.clone())),
                None => AttributeValue::S(String::from_utf8_lossy(bytes).into()),
            };
            values.extend(bound.map(|bytes| (name.to_owned(), value(bytes))));
        }
        let mut input = QueryInput {
            index: query.index.map(|_| index),
            condition: format!("{partition} = :partition{range}"),
            values,
            is_forward: !query.descending,
            // The item at `after` comes again, and is dropped below.
            limit: limit + usize::from(query.after.is_some()),
            start: None,
        };
        let mut items = Vec::new();
        // A page may hold nothing new and still not be the last. Only its `LastEvaluatedKey` leads past it.
        let is_last = loop {
            let found;
            (found, input.start) = self.driver.query(input.clone()).await?;
            let found = found.into_iter().map(|attributes| Item::new(attributes, query.index));
            items.extend(found.filter(|item| Some(&item.position) != query.after.as_ref()));
            if !items.is_empty() || input.start.is_none() {
                break input.start.is_none() && items.len() <= limit;
            }
        };
        items.truncate(limit);
        if let Some(last) = items.last() {
            query.after = Some(last.position.clone());
        }
        Ok(Page { items, is_last })
    }

    /// Exactly `limit` documents where there are so many, and whether more follow.
    pub async fn list<T: DeserializeOwned>(&self, mut query: Query, limit: usize) -> Result<(Vec<Stored<T>>, bool)> {
        const PAGE_ITEMS: usize = 500;
        let mut documents = Vec::new();
        while documents.len() <= limit {
            let page = self.next_page(&mut query, (limit - documents.len()).min(PAGE_ITEMS) + 1).await?;
            documents.extend(page.items.iter().map(Item::parse).collect::<Result<Vec<_>>>()?);
            if page.is_last {
                break;
            }
        }
        let has_more = documents.len() > limit;
        documents.truncate(limit);
        Ok((documents, has_more))
    }

    pub async fn list_all<T: DeserializeOwned>(&self, partition: String) -> Result<Vec<Stored<T>>> {
        Ok(self.list(Query::of(partition), usize::MAX).await?.0)
    }
}
