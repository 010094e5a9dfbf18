//! A file for each family of routes.

mod draft;
pub mod export;
pub mod grants;
pub mod list;
pub mod records;
pub mod schemas;
pub mod sessions;
pub mod set_up;
pub mod sign_in;
pub mod usage;
