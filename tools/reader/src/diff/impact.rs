//! The one classifier: what each kind of difference means for a client.

use serde::Serialize;

/// In the order of their weight, the heaviest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Impact {
    /// A client that keeps to the old README may fail.
    Breaking,
    /// The contract differs, and a client that keeps to the old README goes on working.
    Compatible,
    /// The words differ, and the contract does not.
    Rewording,
}

#[derive(Clone, Copy)]
pub enum Difference {
    /// Something that a client may use or rely on: a route, an error, a recipe, an optional field.
    PromiseAdded,
    PromiseRemoved,
    /// Something that a client must keep to: a limit, a required field.
    DemandAdded,
    DemandRemoved,
    /// All that was allowed still is.
    Loosened,
    /// Any other change of a value.
    Altered,
    Reworded,
}

impl Difference {
    pub fn impact(self) -> Impact {
        match self {
            Self::PromiseRemoved | Self::DemandAdded | Self::Altered => Impact::Breaking,
            Self::PromiseAdded | Self::DemandRemoved | Self::Loosened => Impact::Compatible,
            Self::Reworded => Impact::Rewording,
        }
    }

    pub fn loosened_if(is_looser: bool) -> Self {
        if is_looser { Self::Loosened } else { Self::Altered }
    }
}
