//! The limit: one SDK call for each operation, with items of the server's size and one index.

use std::collections::HashMap;

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::types::AttributeValue::{self, B, S};
use axum::Router;
use axum::extract::Path;
use axum::routing::post;
use bytes::Bytes;
use dynoxide::Database;
use serde_json::json;

use crate::PAGE;
use crate::load::fields;

const TABLE: &str = "bare";
const PARTITION: &str = "records#7b0c8f0e-52d3-4a0b-9d56-0c6a3f6f1e11";

#[derive(Clone)]
pub struct Bare(pub Client);

/// As long as a record's id, and as scattered.
fn name(number: u64) -> String {
    format!("{:036x}", number.wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

/// Makes the table in it.
pub fn database(database: Database) -> Database {
    let schema = |partition, sort| json!([{"AttributeName": partition, "KeyType": "HASH"}, {"AttributeName": sort, "KeyType": "RANGE"}]);
    let attributes = [("pk", "S"), ("sk", "S"), ("ipk", "S"), ("isk", "B")]
        .map(|(name, kind)| json!({"AttributeName": name, "AttributeType": kind}));
    let table = json!({
        "TableName": TABLE,
        "BillingMode": "PAY_PER_REQUEST",
        "AttributeDefinitions": attributes,
        "KeySchema": schema("pk", "sk"),
        "GlobalSecondaryIndexes": [
            {"IndexName": "index", "KeySchema": schema("ipk", "isk"), "Projection": {"ProjectionType": "ALL"}},
        ],
    });
    database.create_table(serde_json::from_value(table).unwrap()).unwrap();
    database
}

impl Bare {
    /// Each handler makes one call, and answers with the stored text.
    pub fn router(self) -> Router {
        let [getter, lister, putter] = [self.clone(), self.clone(), self];
        Router::new()
            .route("/get/{number}", post(async move |Path(number), _: Bytes| getter.fetch(number).await))
            .route("/query", post(async move |_: Bytes| lister.list(PAGE).await.join(",")))
            .route("/put/{number}", post(async move |Path(number), _: Bytes| putter.store(number).await))
    }

    /// A task of its own lets callers use every core.
    pub async fn put(&self, number: u64) {
        tokio::spawn(self.clone().store(number)).await.unwrap();
    }

    pub async fn get(&self, number: u64) {
        tokio::spawn(self.clone().fetch(number)).await.unwrap();
    }

    pub async fn query(&self, count: usize) {
        assert_eq!(tokio::spawn(self.clone().list(count)).await.unwrap().len(), count);
    }

    async fn store(self, number: u64) -> String {
        let document = json!({
            "id": name(number), "submitter": name(0), "handle": "user0123456789ab", "cells": fields(number),
            "created_ms": 1_800_000_000_000_u64, "updated_ms": 1_800_000_000_000_u64, "version": 1,
            "key": null, "files": {}, "booked_bytes": 800, "sort_ids": [1],
        })
        .to_string();
        let position = [&number.to_be_bytes()[..], &[0; 17]].concat();
        let item = [
            ("pk", S(PARTITION.into())),
            ("sk", S(name(number))),
            ("rev", S(name(number)[20..].into())),
            ("doc", S(document.clone())),
            ("ipk", S(PARTITION.into())),
            ("isk", B(position.into())),
        ];
        let item = HashMap::from(item.map(|(name, value)| (name.into(), value)));
        self.0.put_item().table_name(TABLE).set_item(Some(item)).send().await.unwrap();
        document
    }

    async fn fetch(self, number: u64) -> String {
        let request = self.0.get_item().table_name(TABLE).key("pk", S(PARTITION.into())).key("sk", S(name(number)));
        document(request.consistent_read(true).send().await.unwrap().item.unwrap())
    }

    async fn list(self, count: usize) -> Vec<String> {
        let request = (self.0.query().table_name(TABLE).index_name("index").limit(count as i32))
            .key_condition_expression("ipk = :partition")
            .expression_attribute_values(":partition", S(PARTITION.into()))
            .scan_index_forward(false);
        request.send().await.unwrap().items.unwrap().into_iter().map(document).collect()
    }
}

fn document(mut item: HashMap<String, AttributeValue>) -> String {
    let Some(S(text)) = item.remove("doc") else { panic!("an item has no document") };
    text
}
