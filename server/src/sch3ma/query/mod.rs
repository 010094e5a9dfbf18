//! Filters, sorts and cursors.

mod cursor;
mod filter;
mod sort;

pub use self::filter::Filter;
pub use self::sort::{Position, Sort};
use super::access::{Actor, Reach};
use super::collection::Collection;
use super::field::Field;
use super::reply::invalid_query;
use super::storage::Row;
use super::value::{Kind, Scalar};
use crate::error::{Result, shown};

/// What a filter or a sort can name.
#[derive(Clone, Copy)]
enum Column<'a> {
    Id,
    CreatedAt,
    UpdatedAt,
    DeletedAt,
    Version,
    Field(&'a Field),
}

impl<'a> Column<'a> {
    /// A field that the actor sees on fewer records than `least` is refused like one that does not exist.
    fn named(name: &str, collection: &'a Collection, actor: &Actor, least: Reach) -> Result<Self> {
        Ok(match name {
            "id" => Self::Id,
            "created_at" => Self::CreatedAt,
            "updated_at" => Self::UpdatedAt,
            "deleted_at" => Self::DeletedAt,
            "version" => Self::Version,
            _ => match collection.fields.get(name).filter(|field| actor.sight(field) >= least) {
                Some(field) if field.options.kind != Kind::Json => Self::Field(field),
                Some(_) => return Err(invalid_query(format!("`{name}` is a json field, which has no order"))),
                None => return Err(invalid_query(format!("there is no field {} to filter or sort by", shown(name)))),
            },
        })
    }

    fn kind(self) -> Kind {
        match self {
            Self::Id => Kind::Text,
            Self::CreatedAt | Self::UpdatedAt | Self::DeletedAt => Kind::Timestamp,
            Self::Version => Kind::Integer,
            Self::Field(field) => field.options.kind,
        }
    }

    fn read(self, row: &Row) -> Scalar {
        let record = &row.record;
        match self {
            Self::Id => Scalar::Text(record.id.clone()),
            Self::CreatedAt => Scalar::from_ms(record.created_ms),
            Self::UpdatedAt => Scalar::from_ms(record.updated_ms),
            Self::DeletedAt => record.deleted_ms.map_or(Scalar::Null, Scalar::from_ms),
            Self::Version => Scalar::Integer(record.version.cast_signed()),
            Self::Field(field) => self.kind().scalar(&row.get(field)).unwrap_or(Scalar::Null),
        }
    }
}
