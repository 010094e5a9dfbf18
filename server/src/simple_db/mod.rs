//! simple-db: tables of records, for registered apps.
//!
//! A handler runs in the manual's order of checks: the body's shape (400), access and the account's
//! state (404, 402, 503), what depends on the schema (400), storage (413, 503, 402), and last the
//! conditions (409).

mod access;
mod background;
mod cache;
mod cursor;
mod filter;
mod gate;
mod handlers;
mod limits;
#[cfg(test)]
mod properties;
mod record;
mod render;
mod sort_key;
mod storage;
mod table;
mod value;

use std::sync::Arc;

use bythebook_spec::Contract;
use quick_cache::sync::Cache;

use self::cache::Settings;
use self::handlers::{apps, files, list, records, settings, tables, update};
use self::limits::Limits;
use crate::blobs::Blobs;
use crate::keys::Sealer;
use crate::pilely::{Pilely, PilelyPlatform};
use crate::store::Key;
use crate::web::{self, Handler, Service};

/// The manual names this size for one route; it serves for all.
const MAX_BODY_BYTES: usize = 2 << 20;
const CACHED_TABLES: usize = 1_000;

pub struct SimpleDb {
    platform: Arc<PilelyPlatform>,
    blobs: Blobs,
    limits: Limits,
    cursors: Sealer,
    /// By the key of a table: what was last read for it.
    settings: Cache<Key, Arc<Settings>>,
}

impl SimpleDb {
    /// A path that answers any person with no body.
    pub const DEMO_PATH: &str = "/apps/list";

    pub fn new(platform: &Arc<PilelyPlatform>, blobs: Blobs, contract: &Contract) -> anyhow::Result<Self> {
        Ok(Self {
            platform: Arc::clone(platform),
            blobs,
            limits: web::limits(contract)?,
            cursors: platform.keys.sealer("cursors"),
            settings: Cache::new(CACHED_TABLES),
        })
    }
}

impl Service for SimpleDb {
    type Dialect = Pilely;

    const NAME: &str = "simple-db";
    const HANDLERS: &[(&str, Handler<Self>)] = web::handlers! {
        "apps/list" => apps::list,
        "apps/create" => apps::create,
        "apps/delete" => apps::delete,
        "tables/create" => tables::create,
        "tables/list" => tables::list,
        "columns/add" => tables::add_column,
        "access/set" => settings::set_access,
        "notify/set" => settings::set_notifications,
        "sorts/set" => settings::set_sorts,
        "records/create" => records::create,
        "records/list" => list::list,
        "records/get" => records::get,
        "records/update" => update::update,
        "records/delete" => records::delete,
        "upload/start" => files::start_upload,
        "files/download" => files::download,
    };

    fn max_body_bytes(&self) -> usize {
        MAX_BODY_BYTES
    }
}
