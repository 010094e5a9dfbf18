//! simple-db's items in the store. `docs/storage.md` lists their keys.

pub mod records;
pub mod registry;
pub mod tickets;
