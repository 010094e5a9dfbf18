//! A file per resource, and the parts of requests that several share.

mod access_fields;
pub mod apps;
mod draft;
pub mod files;
pub mod list;
mod paging;
pub mod records;
pub mod settings;
pub mod tables;
pub mod update;
