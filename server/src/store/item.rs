//! The shape of an item in the table.

use std::collections::HashMap;
use std::ops::Deref;

use aws_sdk_dynamodb::types::AttributeValue;
use serde::de::DeserializeOwned;

use super::{Expect, Write};
use crate::error::{Error, Result};
use crate::raw_json;

pub const INDEXES: usize = 3;

pub(super) const PARTITION: &str = "pk";
pub(super) const NAME: &str = "sk";
pub(super) const REVISION: &str = "rev";
pub(super) const DOCUMENT: &str = "doc";
pub(super) const COUNT: &str = "tally";

pub(super) type Attributes = HashMap<String, AttributeValue>;

/// Each index's name, and its partition and sort attributes.
const INDEX_NAMES: [[&str; 3]; INDEXES] =
    [["index0", "ipk0", "isk0"], ["index1", "ipk1", "isk1"], ["index2", "ipk2", "isk2"]];

pub(super) fn index_names(slot: usize) -> [String; 3] {
    INDEX_NAMES[slot].map(String::from)
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub partition: String,
    pub name: String,
}

/// An item's place in one of the sparse indexes.
#[derive(Clone, Debug)]
pub struct IndexEntry {
    pub slot: usize,
    pub partition: String,
    pub position: Vec<u8>,
}

/// An item as read: a JSON document, or a counter.
#[derive(Debug)]
pub struct Item {
    pub key: Key,
    /// Its sort key in the query that found it.
    pub position: Vec<u8>,
    pub count: i64,
    revision: String,
    document: String,
}

/// A document, and what a later write needs to make sure that it has not changed.
#[derive(Clone, Debug)]
pub struct Stored<T> {
    pub value: T,
    pub key: Key,
    /// Random for each write, so a deleted and remade item never looks unchanged.
    revision: String,
}

impl Key {
    pub fn new(partition: impl Into<String>, name: impl Into<String>) -> Self {
        Self { partition: partition.into(), name: name.into() }
    }

    pub(super) fn attributes(&self) -> Attributes {
        HashMap::from([
            (PARTITION.into(), AttributeValue::S(self.partition.clone())),
            (NAME.into(), AttributeValue::S(self.name.clone())),
        ])
    }
}

impl Item {
    pub(super) fn new(mut attributes: Attributes, index: Option<usize>) -> Self {
        let indexed = index.and_then(|slot| attributes.remove(INDEX_NAMES[slot][2]));
        let mut text = |name: &str| match attributes.remove(name) {
            Some(AttributeValue::S(text) | AttributeValue::N(text)) => text,
            _ => String::new(),
        };
        let key = Key::new(text(PARTITION), text(NAME));
        let position = if let Some(AttributeValue::B(bytes)) = indexed {
            bytes.into_inner()
        } else {
            key.name.clone().into_bytes()
        };
        Self {
            key,
            position,
            count: text(COUNT).parse().unwrap_or_default(),
            revision: text(REVISION),
            document: text(DOCUMENT),
        }
    }

    pub(super) fn unchanged(&self) -> Expect {
        Expect::Revision(self.revision.clone())
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<Stored<T>> {
        // The parser's message could quote the document.
        let value = raw_json::from_str(&self.document)
            .map_err(|_| Error::Internal(format!("the item {:?} is damaged", self.key)))?;
        Ok(Stored { value, key: self.key.clone(), revision: self.revision.clone() })
    }
}

impl<T> Stored<T> {
    pub fn unchanged(&self) -> Expect {
        Expect::Revision(self.revision.clone())
    }

    pub fn replace(&self, value: &T) -> Result<Write>
    where
        T: serde::Serialize,
    {
        Ok(Write::put(self.key.clone(), value)?.only_if(self.unchanged()))
    }

    pub fn delete(&self) -> Write {
        Write::delete(self.key.clone()).only_if(self.unchanged())
    }

    /// Makes a commit depend on this document without changing it.
    pub fn check(&self) -> Write {
        Write::check(self.key.clone(), self.unchanged())
    }
}

impl<T> Deref for Stored<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}
