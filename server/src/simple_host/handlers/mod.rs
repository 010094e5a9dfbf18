//! The handlers, a file for each group of routes.

pub mod collections;
pub mod data;
pub mod deleted;
pub mod google;
pub mod history;
pub mod items;
pub mod personal;
mod render;
pub mod settings;
pub mod sign_in;
pub mod state;
pub mod visitor;
