//! dynoxide in this process. It gets the same requests as AWS would, but without the SDK's encoding and signing,
//! which cost ten times as much as a read.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use aws_sdk_dynamodb::types::{AttributeValue, TransactWriteItem};
use dynoxide::Database;
use dynoxide::actions::batch_get_item::{BatchGetItemRequest, KeysAndAttributes};
use dynoxide::actions::delete_item::DeleteItemRequest;
use dynoxide::actions::get_item::GetItemRequest;
use dynoxide::actions::put_item::PutItemRequest;
use dynoxide::actions::query::QueryRequest;
use dynoxide::actions::transact_write_items::{
    self as transaction, TransactConditionCheck, TransactDelete, TransactPut, TransactUpdate,
};
use dynoxide::types::{AttributeValue as Value, Item};
use serde_json::json;

use super::driver::QueryInput;
use super::file::StoreFile;
use super::group_commit::transact;
use super::item::{Attributes, NAME, PARTITION, index_names};
use super::{INDEXES, failed};
use crate::error::{Error, Result};

#[derive(Clone)]
pub struct Embedded {
    database: Database,
    table: String,
    pub(super) file: Option<Arc<StoreFile>>,
}

impl Embedded {
    /// Works on `path`, or else in memory.
    pub fn open(path: Option<&Path>, table: &str) -> anyhow::Result<Self> {
        let (database, file) = match path {
            Some(path) => {
                // SQLite would leave the rights to the umask. Its other files copy those of this one.
                crate::owner_only::open_file(path).with_context(|| format!("cannot open {}", path.display()))?;
                let unusable = || format!("{} is unreadable, damaged or not a store", path.display());
                let database = Database::new(path.to_str().context("the data folder's name is not UTF-8")?);
                (database.with_context(unusable)?, Some(StoreFile::open(path).with_context(unusable)?))
            }
            None => (Database::memory()?, None),
        };
        if database.get_table_metadata(table)?.is_none() {
            database.create_table(serde_json::from_value(definition(table))?)?;
        }
        Ok(Self { database, table: table.into(), file: file.map(Arc::new) })
    }

    /// A read is shorter than the trip to another thread.
    async fn read<T>(&self, operation: &str, read: impl FnOnce(&Database) -> dynoxide::Result<T>) -> Result<T> {
        // A long job would otherwise never let go of its thread.
        tokio::task::coop::consume_budget().await;
        let _lock = if let Some(file) = &self.file { Some(file.lock.read().await) } else { None };
        read(&self.database).map_err(|error| failed(operation, error))
    }

    async fn write<T: Send + 'static>(
        &self,
        operation: &str,
        write: impl FnOnce(&Database) -> dynoxide::Result<T> + Send + 'static,
    ) -> Result<T> {
        let Some(file) = self.file.clone() else { return self.read(operation, write).await };
        let (lock, database) = (Arc::clone(&file.lock).write_owned().await, self.database.clone());
        let written = tokio::task::spawn_blocking(move || (write(&database), lock).0).await;
        written.map_err(|panic| Error::internal(operation, panic))?.map_err(|error| failed(operation, error))
    }

    pub async fn get(&self, key: Attributes) -> Result<Option<Attributes>> {
        let request = GetItemRequest { table_name: self.table.clone(), key: to_engine(key), ..Default::default() };
        Ok(self.read("GetItem", |database| database.get_item(request)).await?.item.map(from_engine))
    }

    pub async fn get_many(&self, keys: Vec<Attributes>) -> Result<(Vec<Attributes>, Vec<Attributes>)> {
        let keys = KeysAndAttributes { keys: keys.into_iter().map(to_engine).collect(), ..Default::default() };
        let request = BatchGetItemRequest { request_items: [(self.table.clone(), keys)].into(), ..Default::default() };
        let output = self.read("BatchGetItem", |database| database.batch_get_item(request)).await?;
        let mut left = Vec::new();
        for mut table in output.unprocessed_keys.into_values() {
            left = serde_json::from_value::<Vec<Item>>(table["Keys"].take())
                .map_err(|error| failed("BatchGetItem", error))?;
        }
        Ok((
            output.responses.into_values().flatten().map(from_engine).collect(),
            left.into_iter().map(from_engine).collect(),
        ))
    }

    pub async fn query(&self, input: QueryInput) -> Result<(Vec<Attributes>, Option<Attributes>)> {
        let request = QueryRequest {
            table_name: self.table.clone(),
            index_name: input.index,
            key_condition_expression: Some(input.condition),
            expression_attribute_values: Some(to_engine(input.values)),
            scan_index_forward: input.is_forward,
            limit: Some(input.limit),
            exclusive_start_key: input.start.map(to_engine),
            ..Default::default()
        };
        let output = self.read("Query", |database| database.query(request)).await?;
        if output.last_evaluated_key.is_some() {
            // The caller may be on a long walk, and a page takes a millisecond or more.
            tokio::task::yield_now().await;
        }
        Ok((output.items.into_iter().flatten().map(from_engine).collect(), output.last_evaluated_key.map(from_engine)))
    }

    pub async fn transact(&self, items: Vec<TransactWriteItem>) -> Result<Option<Vec<String>>> {
        const OPERATION: &str = "TransactWriteItems";
        let items = items.into_iter().map(write_item).collect();
        let Some(file) = &self.file else { return self.read(OPERATION, |database| transact(database, items)).await };
        let mut outcome = file.queue.push(items);
        let outcome = tokio::select! {
            biased;
            outcome = &mut outcome => outcome,
            lock = Arc::clone(&file.lock).write_owned() => {
                let (file, database) = (Arc::clone(file), self.database.clone());
                tokio::task::spawn_blocking(move || (file.queue.commit(&database), lock).0);
                outcome.await
            }
        };
        outcome.map_err(|panic| Error::internal(OPERATION, panic))?.map_err(|error| failed(OPERATION, error))
    }

    pub async fn put(&self, item: Attributes) -> Result {
        let request = PutItemRequest { table_name: self.table.clone(), item: to_engine(item), ..Default::default() };
        self.write("PutItem", |database| database.put_item(request).map(drop)).await
    }

    pub async fn delete(&self, key: Attributes) -> Result {
        let request = DeleteItemRequest { table_name: self.table.clone(), key: to_engine(key), ..Default::default() };
        self.write("DeleteItem", |database| database.delete_item(request).map(drop)).await
    }
}

fn definition(table: &str) -> serde_json::Value {
    let schema = |partition: &str, sort: &str| json!([{"AttributeName": partition, "KeyType": "HASH"}, {"AttributeName": sort, "KeyType": "RANGE"}]);
    let attribute = |name: &str, kind: &str| json!({"AttributeName": name, "AttributeType": kind});
    let (mut attributes, mut indexes) = (vec![attribute(PARTITION, "S"), attribute(NAME, "S")], Vec::new());
    for [index, partition, position] in (0..INDEXES).map(index_names) {
        attributes.extend([attribute(&partition, "S"), attribute(&position, "B")]);
        let keys = schema(&partition, &position);
        indexes.push(json!({"IndexName": index, "KeySchema": keys, "Projection": {"ProjectionType": "ALL"}}));
    }
    json!({
        "TableName": table,
        "BillingMode": "PAY_PER_REQUEST",
        "KeySchema": schema(PARTITION, NAME),
        "AttributeDefinitions": attributes,
        "GlobalSecondaryIndexes": indexes,
    })
}

fn write_item(item: TransactWriteItem) -> transaction::TransactWriteItem {
    /// Adds the fields that all four actions have.
    macro_rules! action {
        ($kind:ident, $from:ident, $($field:ident: $value:expr),*) => {
            $kind {
                table_name: $from.table_name,
                condition_expression: $from.condition_expression,
                expression_attribute_values: $from.expression_attribute_values.map(to_engine),
                $($field: $value,)*
                ..Default::default()
            }
        };
    }
    transaction::TransactWriteItem {
        put: item.put.map(|put| action!(TransactPut, put, item: to_engine(put.item))),
        delete: item.delete.map(|delete| action!(TransactDelete, delete, key: to_engine(delete.key))),
        update: (item.update)
            .map(|update| action!(TransactUpdate, update, key: to_engine(update.key), update_expression: update.update_expression)),
        condition_check: item.condition_check.map(|check| action!(TransactConditionCheck, check, key: to_engine(check.key))),
    }
}

/// The store uses only strings, numbers and bytes.
fn to_engine(attributes: Attributes) -> Item {
    let convert = |value| match value {
        AttributeValue::S(text) => Value::S(text),
        AttributeValue::N(number) => Value::N(number),
        AttributeValue::B(bytes) => Value::B(bytes.into_inner()),
        _ => Value::NULL(true),
    };
    attributes.into_iter().map(|(name, value)| (name, convert(value))).collect()
}

fn from_engine(item: Item) -> Attributes {
    let convert = |value| match value {
        Value::S(text) => AttributeValue::S(text),
        Value::N(number) => AttributeValue::N(number),
        Value::B(bytes) => AttributeValue::B(bytes.into()),
        _ => AttributeValue::Null(true),
    };
    item.into_iter().map(|(name, value)| (name, convert(value))).collect::<HashMap<_, _>>()
}
