//! The operations of a simple-db episode.

use serde_json::Value;

use super::App;
use crate::explore::Request;
use crate::pilely::explore::Change;

/// People are given by name.
#[derive(Clone)]
pub enum Operation {
    Call(Call),
    Platform(Change),
    /// From here on, each write is followed by a look at this person's usage.
    NoteUsage {
        of: &'static str,
    },
    CheckUsage {
        of: &'static str,
    },
    EmailAccount(App),
    /// Sends an upload's bytes to the storage host, late or for a second time.
    Put {
        upload: String,
        bytes: u64,
    },
    AwaitSorts(TableId),
    /// Advances a clock until all background work is done, and checks what it has left.
    Settle {
        of: &'static str,
        hours: u64,
    },
    /// Compares everything that is stored with the writes that have succeeded.
    Audit,
}

#[derive(Clone, Default)]
pub struct Call {
    /// The routes of a whole database read only its app.
    pub table: TableId,
    /// The names of the record and the column in the path, or empty.
    pub record: String,
    pub column: String,
    /// How many bytes are sent to the link that `upload/start` answers. With 0 there is no PUT.
    pub bytes: u64,
    pub request: Request,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct TableId {
    pub app: App,
    pub name: String,
}

impl Operation {
    pub fn simpler(&self) -> Vec<Self> {
        match self {
            Self::Call(call) => {
                let requests = call.request.simpler(call.table.app.owners_call());
                requests.into_iter().map(|request| Self::Call(Call { request, ..call.clone() })).collect()
            }
            Self::Platform(change) => change.simpler().into_iter().map(Self::Platform).collect(),
            _ => Vec::new(),
        }
    }
}

impl Call {
    pub fn new(caller: &'static str, route: &'static str, table: &TableId, body: Value) -> Self {
        Self { table: table.clone(), request: Request { caller, route, body, ..Request::default() }, ..Self::default() }
    }

    pub fn by_owner(route: &'static str, table: &TableId, body: Value) -> Self {
        Self::new(table.app.owners_call(), route, table, body)
    }

    pub fn making(mut self, name: String) -> Self {
        self.request.makes = name;
        self
    }
}
