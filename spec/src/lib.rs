//! The contract of an HTTP service as data.
//!
//! A [`Spec`] is what a README states, an [`Overlay`] is what its prose cannot give a machine,
//! and a [`Contract`] is the two joined.

mod builtin;
mod contract;
mod joined;
mod limit;
mod markdown;
mod model;
mod overlay;
mod recipe;
mod schema;
mod selector;

pub use builtin::Builtin;
pub use contract::{Contract, LimitValue};
pub use joined::Schemas;
pub use limit::{Dimension, Limit, Quantity, Role};
pub use markdown::code_block;
pub use model::{ErrorRow, Example, Field, Location, Position, Response, Route, SideRoute, Spec, slug};
pub use overlay::{Overlay, RequestBody};
pub use recipe::{Recipe, Setting};
pub use schema::{FormatError, overlay_schema, spec_schema};
