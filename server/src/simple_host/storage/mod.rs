//! A site's data. `docs/storage.md` has the keys.

mod bulk;
mod documents;
mod history;
mod lists;
mod names;
mod sweep;
mod transaction;

pub use self::bulk::{Bulk, Work};
pub use self::documents::Document;
pub use self::history::{Action, Change, STATE_SCOPE};
pub use self::lists::{Item, Trashed};
pub use self::names::Name;
pub use self::transaction::{KeyPrefix, SiteTransaction};
pub use crate::keys::digest;
