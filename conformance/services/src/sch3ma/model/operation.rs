//! The operations of an episode, and their smaller variants.

use serde_json::Value;

use crate::explore::simplify::without_a_part;
use crate::sch3ma::callers::SECRET_KEY;
use crate::sch3ma::definition::TITLE;

#[derive(Clone, PartialEq)]
pub struct Operation {
    /// An index into [`super::PROJECTS`].
    pub project: usize,
    pub caller: &'static str,
    /// Empty for an action on the whole project.
    pub collection: &'static str,
    pub action: Action,
}

#[derive(Clone, PartialEq)]
pub enum Action {
    Define {
        rules: Value,
        fields: Value,
    },
    Change {
        body: Value,
        mode: ChangeMode,
    },
    DeleteCollection {
        confirms: bool,
    },
    RestoreCollection,
    /// Null settings remove the name.
    Declare {
        grant: &'static str,
        settings: Value,
    },
    /// `name` is what a later `Take` calls it.
    Give {
        name: String,
        holder: &'static str,
        grant: &'static str,
    },
    Take {
        name: String,
    },
    Erase,
    Write(Write),
    Get {
        record: String,
        include: Vec<String>,
        compares: bool,
    },
    List(Query),
    Count {
        filter: Value,
    },
    /// Counts by two values of a field that is hidden from the caller.
    Guess {
        field: String,
        values: [Value; 2],
    },
    Export,
    AdvanceClock {
        minutes: u64,
    },
    ReadUsage,
    Allow {
        records: usize,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum ChangeMode {
    Confirmed,
    ReportOnly,
    Strict,
}

#[derive(Clone, PartialEq)]
pub struct Write {
    pub kind: WriteKind,
    /// The record's name, which a create gives it.
    pub record: String,
    /// Null for no body.
    pub body: Value,
    pub version: Option<u64>,
    pub key: Option<String>,
    /// Whether a refusal that hides the record is compared with the answer for an unknown one.
    pub compares: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum WriteKind {
    Create,
    Update,
    Delete,
    Restore,
    Purge,
}

#[derive(Clone, Default, PartialEq)]
pub struct Query {
    pub of_deleted: bool,
    pub filter: Value,
    pub sort: Vec<String>,
    pub include: Vec<String>,
    pub page_size: Option<usize>,
}

impl Operation {
    pub fn simpler(&self) -> Vec<Self> {
        let by_secret_key = (self.action != Action::Erase).then(|| Self { caller: SECRET_KEY, ..self.clone() });
        let smaller = self.action.simpler().into_iter().map(|action| Self { action, ..self.clone() });
        by_secret_key.into_iter().chain(smaller).filter(|other| other != self).collect()
    }
}

impl Action {
    fn simpler(&self) -> Vec<Self> {
        match self {
            Self::Define { rules, fields } => {
                let fewer_rules = smaller(rules, |rules| Self::Define { rules, fields: fields.clone() });
                [fewer_rules, smaller(fields, |fields| Self::Define { rules: rules.clone(), fields })].concat()
            }
            Self::Change { body, mode } => smaller(body, |body| Self::Change { body, mode: *mode }),
            Self::Write(write) => {
                let plainer = [
                    Write { key: None, ..write.clone() },
                    Write { version: None, ..write.clone() },
                    Write { compares: false, ..write.clone() },
                ];
                let bodies = smaller(&write.body, |body| Write { body, ..write.clone() });
                // A record with its name for a title is created in one step.
                let bodies = bodies.into_iter().filter(|other| other.body[TITLE] == write.body[TITLE]);
                plainer.into_iter().chain(bodies).map(Self::Write).collect()
            }
            Self::Get { record, include, compares } => vec![
                Self::Get { record: record.clone(), include: Vec::new(), compares: *compares },
                Self::Get { record: record.clone(), include: include.clone(), compares: false },
            ],
            Self::List(query) => {
                let plainer = [
                    Query { page_size: None, ..query.clone() },
                    Query { include: Vec::new(), ..query.clone() },
                    Query { sort: query.sort.iter().skip(1).cloned().collect(), ..query.clone() },
                    Query { sort: query.sort.iter().take(1).cloned().collect(), ..query.clone() },
                ];
                let filters = smaller(&query.filter, |filter| Query { filter, ..query.clone() });
                plainer.into_iter().chain(filters).map(Self::List).collect()
            }
            Self::Count { filter } => smaller(filter, |filter| Self::Count { filter }),
            _ => Vec::new(),
        }
    }
}

fn smaller<T>(json: &Value, with: impl Fn(Value) -> T) -> Vec<T> {
    without_a_part(json).into_iter().map(with).collect()
}
