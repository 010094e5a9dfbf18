//! Makes the table where it is missing, and refuses a store that this server must not touch.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use aws_sdk_dynamodb::error::BuildError;
use aws_sdk_dynamodb::types::{
    AttributeDefinition, BillingMode, GlobalSecondaryIndex, KeySchemaElement, KeyType, Projection, ProjectionType,
    ScalarAttributeType, TableDescription, TableStatus,
};
use serde::{Deserialize, Serialize};

use super::item::{NAME, PARTITION, index_names};
use super::{Expect, INDEXES, Key, Store, Write};
use crate::error::Error;

/// The layout of keys and documents. A release that changes it has to migrate the older ones.
const FORMAT_VERSION: u32 = 1;
const ACTIVATION_POLLS: u32 = 240;
const POLL_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Serialize, Deserialize)]
struct Stamp {
    format_version: u32,
    #[serde(default)]
    key_fingerprint: String,
}

impl Store {
    pub async fn prepare(&self, key_fingerprint: &str) -> Result<()> {
        let table =
            self.ready_table().await.with_context(|| format!("cannot reach the DynamoDB table {}", self.table))?;
        let has_index = |[index, ..]: [String; 3]| {
            table.global_secondary_indexes().iter().any(|found| found.index_name() == Some(&index))
        };
        ensure!(
            (0..INDEXES).map(index_names).all(has_index),
            "the table {} was not made by bythebook; name another with --dynamodb-table",
            self.table
        );
        let key = Key::new("store", "format");
        let ours = Stamp { format_version: FORMAT_VERSION, key_fingerprint: key_fingerprint.into() };
        match self.commit(vec![Write::put(key.clone(), &ours)?.only_if(Expect::Absent)]).await {
            Ok(()) | Err(Error::Conflict) => {}
            Err(error) => return Err(error.into()),
        }
        let stamp = self.get::<Stamp>(&key).await?.context("the store does not return what was written to it")?;
        let version = stamp.format_version;
        ensure!(
            version <= FORMAT_VERSION,
            "the store has format {version}, and this release reads up to {FORMAT_VERSION}: upgrade bythebook"
        );
        ensure!(
            stamp.key_fingerprint == key_fingerprint,
            "the store was written with another key; give that one in BYTHEBOOK_KEY or with --key-file"
        );
        Ok(())
    }

    /// Looks first, so that a server whose table exists needs no right to make one.
    async fn ready_table(&self) -> Result<TableDescription> {
        for _ in 0..ACTIVATION_POLLS {
            match self.client.describe_table().table_name(&self.table).send().await {
                Ok(output) => match output.table.filter(|table| table.table_status != Some(TableStatus::Creating)) {
                    Some(table) => return Ok(table),
                    None => tokio::time::sleep(POLL_INTERVAL).await,
                },
                Err(error) if error.as_service_error().is_some_and(|error| error.is_resource_not_found_exception()) => {
                    self.create_table().await?;
                }
                Err(error) => {
                    let status = error.raw_response().map(|answer| answer.status());
                    let cause = status.map_or("no answer".into(), |status| format!("the endpoint answered {status}"));
                    return Err(error).context(cause);
                }
            }
        }
        bail!("it is still being created")
    }

    async fn create_table(&self) -> Result<()> {
        let attribute =
            |name: &str, kind| AttributeDefinition::builder().attribute_name(name).attribute_type(kind).build();
        let schema = |partition: &str, sort: &str| -> Result<Vec<_>, BuildError> {
            [(partition, KeyType::Hash), (sort, KeyType::Range)]
                .into_iter()
                .map(|(name, kind)| KeySchemaElement::builder().attribute_name(name).key_type(kind).build())
                .collect()
        };
        let mut request = (self.client.create_table().table_name(&self.table).billing_mode(BillingMode::PayPerRequest))
            .set_key_schema(Some(schema(PARTITION, NAME)?))
            .attribute_definitions(attribute(PARTITION, ScalarAttributeType::S)?)
            .attribute_definitions(attribute(NAME, ScalarAttributeType::S)?);
        for [index, partition, position] in (0..INDEXES).map(index_names) {
            let everything = Projection::builder().projection_type(ProjectionType::All).build();
            request = (request.attribute_definitions(attribute(&partition, ScalarAttributeType::S)?))
                .attribute_definitions(attribute(&position, ScalarAttributeType::B)?)
                .global_secondary_indexes(
                    GlobalSecondaryIndex::builder()
                        .index_name(index)
                        .set_key_schema(Some(schema(&partition, &position)?))
                        .projection(everything)
                        .build()?,
                );
        }
        match request.send().await {
            Ok(_) => {}
            // Another server was first, or `DescribeTable`, which is eventually consistent, trails.
            Err(error) if error.as_service_error().is_some_and(|error| error.is_resource_in_use_exception()) => {
                tokio::time::sleep(POLL_INTERVAL).await;
            }
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }
}
