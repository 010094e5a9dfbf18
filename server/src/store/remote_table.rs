//! Makes the table at an endpoint or on AWS where it is missing, and refuses somebody else's.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use aws_sdk_dynamodb::error::BuildError;
use aws_sdk_dynamodb::types::{
    AttributeDefinition, BillingMode, GlobalSecondaryIndex, KeySchemaElement, KeyType, Projection, ProjectionType,
    ScalarAttributeType, TableDescription, TableStatus,
};

use super::INDEXES;
use super::item::{NAME, PARTITION, index_names};
use super::remote::Remote;

const ACTIVATION_POLLS: u32 = 240;
const POLL_INTERVAL: Duration = Duration::from_millis(500);

impl Remote {
    pub(super) async fn prepare_table(&self) -> Result<()> {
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
