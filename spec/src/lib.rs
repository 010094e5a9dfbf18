//! The contract of an HTTP service as data.
//!
//! A [`Spec`] is what a README states, an [`Overlay`] is what its prose cannot give a machine,
//! and a [`Contract`] is the two joined.

mod access;
mod builtin;
mod contract;
mod exchange;
mod joined;
mod limit;
mod markdown;
mod model;
mod overlay;
mod profile;
mod recipe;
mod rules;
mod schema;
mod selector;
mod shape;
mod statement;

pub use access::{Access, AccessLevel, Scheme, SchemeKind};
pub use builtin::Builtin;
pub use contract::{Contract, LimitValue};
pub use exchange::{Exchange, Part, Payload};
pub use joined::Schemas;
pub use limit::{Dimension, Limit, Quantity, Role};
pub use markdown::code_block;
pub use model::{
    BasePath, ErrorRow, Example, Field, Location, Position, Response, Route, SideRoute, Spec, Stated, slug,
};
pub use overlay::{Overlay, RequestBody};
pub use profile::{Choices, Form, Lag, Paging, Profile, Resource, RouteLag, RouteSet, UnlistedStatuses, Unobservable};
pub use recipe::{Recipe, Setting};
pub use rules::Rules;
pub use schema::{FormatError, overlay_schema, spec_schema};
pub use shape::{ErrorShape, Shape};
pub use statement::{Sentence, Statement, StatementKind};
