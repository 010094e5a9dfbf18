//! A table's schema and settings, and the rules for them.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::access::Access;
use super::limits::Limits;
use super::value::{Cell, Kind};
use crate::error::{Error, Result, require, shown};
use crate::store::INDEXES;

pub const CREATED: &str = "_created_at_ms";
pub const UPDATED: &str = "_updated_at_ms";
pub const SUBMITTER: &str = "_submitter_user_id";
const RESERVED_NAMES: [&str; 3] = ["id", "pk", "created_sort"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Table {
    /// Names its partitions, so a table of the same name in a later database shares nothing with it.
    pub id: Uuid,
    pub app: Uuid,
    pub name: String,
    pub created_ms: u64,
    pub columns: Vec<Column>,
    pub access: Access,
    pub sorts: Vec<Sort>,
    /// Raised by every `sorts/set`.
    pub sorts_generation: u64,
    pub email: EmailMode,
    /// When `notify/set` was last called. Rows counted under another value are dropped.
    pub email_since_ms: u64,
    /// What its guard holds. It is 0 for a table of format 1, which has no guard yet.
    #[serde(default)]
    pub generation: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub kind: Kind,
    pub default: Option<Cell>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sort {
    pub by: String,
    /// Never used twice in a table, so a reused index slot shows none of its earlier keys.
    pub id: u64,
    pub slot: usize,
    pub is_ready: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EmailMode {
    #[default]
    Off,
    Each,
    Daily,
}

/// Something of a record that can be sorted or filtered by.
#[derive(Clone, Copy, Debug)]
pub enum Field<'a> {
    Column(&'a Column),
    Created,
    Updated,
    Submitter,
}

impl Column {
    pub fn new(name: String, kind: Kind, limits: &Limits) -> Result<Self> {
        require_name("a column", &name, limits)?;
        require(!RESERVED_NAMES.contains(&name.as_str()), || format!("the column name `{name}` is reserved"))?;
        Ok(Self { name, kind, default: None })
    }
}

impl<'a> Field<'a> {
    pub fn kind(self) -> Kind {
        match self {
            Self::Column(column) => column.kind,
            Self::Created | Self::Updated => Kind::Integer,
            Self::Submitter => Kind::Text,
        }
    }

    pub fn name(self) -> &'a str {
        match self {
            Self::Column(column) => &column.name,
            Self::Created => CREATED,
            Self::Updated => UPDATED,
            Self::Submitter => SUBMITTER,
        }
    }
}

impl Table {
    pub fn column(&self, name: &str) -> Result<&Column> {
        let column = self.columns.iter().find(|column| column.name == name);
        column.ok_or_else(|| Error::bad_request(format!("the table has no column {}", shown(name))))
    }

    /// A column or a timestamp.
    pub fn field(&self, name: &str) -> Result<Field<'_>> {
        match name {
            CREATED => Ok(Field::Created),
            UPDATED => Ok(Field::Updated),
            _ => self.column(name).map(Field::Column),
        }
    }

    /// A sort that stays keeps its slot and its state. A new one is not ready.
    pub fn set_sorts(&mut self, names: &[String]) -> Result {
        for name in names {
            let kind = self.field(name)?.kind();
            require(!matches!(kind, Kind::Json | Kind::File), || {
                format!("the {} column `{name}` cannot be a sort", kind.name())
            })?;
        }
        self.sorts_generation += 1;
        let mut kept = std::mem::take(&mut self.sorts);
        kept.retain(|sort| names.contains(&sort.by));
        let mut free_slots = (0..INDEXES).filter(|slot| kept.iter().all(|sort| sort.slot != *slot));
        for name in names {
            let sort = kept.iter().find(|sort| sort.by == *name).cloned().or_else(|| {
                let slot = free_slots.next()?;
                Some(Sort {
                    by: name.clone(),
                    id: self.sorts_generation * INDEXES as u64 + slot as u64,
                    slot,
                    is_ready: false,
                })
            });
            self.sorts.push(
                sort.ok_or_else(|| Error::Internal("the spec allows more sorts than the store has indexes".into()))?,
            );
        }
        Ok(())
    }

    /// Marks the sorts that were added up to `generation`, and none that came later.
    pub fn mark_sorts_ready(&mut self, generation: u64) {
        self.sorts.iter_mut().for_each(|sort| sort.is_ready |= sort.id / INDEXES as u64 <= generation);
    }

    pub fn is_building(&self) -> bool {
        self.sorts.iter().any(|sort| !sort.is_ready)
    }

    pub fn sort_ids(&self) -> Vec<u64> {
        let mut ids: Vec<u64> = self.sorts.iter().map(|sort| sort.id).collect();
        ids.sort_unstable();
        ids
    }
}

pub fn require_name(what: &str, name: &str, limits: &Limits) -> Result {
    require(limits.name_pattern.is_match(name), || format!("{what} name must match `{}`", limits.name_pattern))
}

/// What can be said of a list of sorts without the table.
pub fn require_sort_list(names: &[String], limits: &Limits) -> Result {
    let (min, max) = (limits.sorts_min, limits.sorts_max);
    require((min..=max).contains(&names.len()), || format!("`sorts` takes {min} to {max} names"))?;
    require(names.iter().enumerate().all(|(index, name)| !names[..index].contains(name)), || {
        "`sorts` repeats a name".into()
    })
}
