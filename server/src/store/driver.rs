//! The few DynamoDB operations that the store needs, and who carries them out.

use aws_sdk_dynamodb::types::TransactWriteItem;

use super::embedded::Embedded;
use super::item::Attributes;
use super::remote::Remote;
use crate::error::{Error, Result};

#[derive(Clone)]
pub enum Driver {
    Remote(Remote),
    Embedded(Embedded),
    /// For accounts with the `storage` fault.
    Unreachable,
}

/// A `Query`. It is strongly consistent unless it reads an index.
#[derive(Clone)]
pub struct QueryInput {
    pub index: Option<String>,
    pub condition: String,
    pub values: Attributes,
    pub is_forward: bool,
    pub limit: usize,
    pub start: Option<Attributes>,
}

/// Calls the method of this name on whichever driver it is.
macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident($input:ty) -> $output:ty;)*) => {
        impl Driver {$(
            $(#[$doc])*
            pub async fn $name(&self, input: $input) -> Result<$output> {
                match self {
                    // The SDK's futures are large, and every handler's would hold several.
                    Self::Remote(remote) => Box::pin(remote.$name(input)).await,
                    Self::Embedded(embedded) => embedded.$name(input).await,
                    Self::Unreachable => Err(Error::Internal("the storage fault is on".into())),
                }
            }
        )*}
    };
}

operations! {
    get(Attributes) -> Option<Attributes>;
    /// The items that were found, and the keys that were left unprocessed.
    get_many(Vec<Attributes>) -> (Vec<Attributes>, Vec<Attributes>);
    /// The items, and the last key that was evaluated if more may follow.
    query(QueryInput) -> (Vec<Attributes>, Option<Attributes>);
    /// `None` for a success, and else the reasons for which the transaction was cancelled.
    transact(Vec<TransactWriteItem>) -> Option<Vec<String>>;
    put(Attributes) -> ();
    delete(Attributes) -> ();
}
