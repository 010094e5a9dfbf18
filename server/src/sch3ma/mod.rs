//! sch3ma: projects of typed collections, whose rules decide what a publishable key and its visitors may do.

mod access;
mod archive;
mod bulk;
mod collection;
mod confirmation;
mod control;
mod cors;
mod dialect;
mod field;
mod gate;
mod handlers;
mod identity;
mod ids;
mod jobs;
mod mail;
mod project;
mod purge;
mod query;
mod receipts;
mod render;
mod reply;
mod settings;
mod storage;
mod value;

use std::sync::Arc;

use axum::Router;
use bythebook_spec::Contract;
use serde::Deserialize;

use self::dialect::Api;
use self::gate::Needs;
use self::handlers::{export, grants, list, records, schemas, sessions, set_up, sign_in, usage};
use crate::platform::Platform;
use crate::web::{self, Handler, Service};

const MAX_BODY_BYTES: usize = 2 << 20;
/// The most collections, origins or grant names in a project, and the most fields in a collection.
const MAX_NAMES: usize = 100;
const MINUTE_MS: u64 = 60_000;
const HOUR_MS: u64 = 60 * MINUTE_MS;

pub struct Sch3ma {
    platform: Arc<Platform>,
    limits: Limits,
}

/// The limits table of the spec, by the overlay's names.
#[derive(Deserialize)]
struct Limits {
    sort_keys: usize,
    idempotency_ms: u64,
    dropped_field_ms: u64,
    deleted_collection_ms: u64,
    deleted_record_ms: u64,
    export_gap_ms: u64,
    export_job_bytes: u64,
    export_job_records: u64,
    record_bytes: usize,
    json_bytes: usize,
    sign_in_link_ms: u64,
    activation_link_ms: u64,
}

/// Gives each route the key that it needs, the query parameters that it takes, and its handler.
macro_rules! routes {
    ($($name:literal => $needs:ident [$($parameter:literal),*] $handler:path,)*) => {
        &[$(($name, |service, request| Box::pin(async move {
            let call = service.admit(request, Needs::$needs, &[$($parameter),*]).await?;
            call.once(Box::pin($handler(&call))).await
        })),)*]
    };
}

impl Sch3ma {
    pub fn new(platform: &Arc<Platform>, contract: &Contract) -> anyhow::Result<Self> {
        Ok(Self { platform: Arc::clone(platform), limits: web::limits(contract)? })
    }
}

impl Service for Sch3ma {
    type Dialect = Api;

    const NAME: &str = "sch3ma";
    const CAPABILITIES: &[&str] = &control::CAPABILITIES;
    const HANDLERS: &[(&str, Handler<Self>)] = routes! {
        "schemas/list" => Secret [] schemas::list,
        "schemas/get" => Secret [] schemas::get,
        "schemas/create" => Secret [] schemas::create,
        "schemas/change" => Secret ["_confirm", "_strict"] schemas::change,
        "schemas/delete" => Secret ["_confirm"] schemas::delete,
        "schemas/restore" => Secret [] schemas::restore,
        "origins/get" => Secret [] set_up::origins,
        "origins/set" => Secret ["_confirm"] set_up::set_origins,
        "identity/get" => Secret [] set_up::identity,
        "identity/change" => Secret [] set_up::change_identity,
        "sender/set" => Secret [] set_up::set_sender,
        "records/list" => AnyKey ["_filter", "_sort", "_limit", "_cursor", "_include", "_deleted"] list::list,
        "records/count" => AnyKey ["_filter"] list::count,
        "records/get" => AnyKey ["_include"] records::get,
        "records/create" => AnyKey [] records::create,
        "records/update" => AnyKey ["_version"] records::update,
        "records/delete" => AnyKey ["_version", "_purge"] records::delete,
        "records/restore" => Secret [] records::restore,
        "grants/list" => AnyKey ["_limit", "_cursor"] grants::list,
        "grants/mint" => AnyKey [] grants::mint,
        "grants/revoke" => AnyKey [] grants::revoke,
        "auth/anonymous" => Page [] sign_in::anonymous,
        "auth/link" => Page [] sign_in::send_link,
        "auth/verify" => NoKey [] sign_in::verify,
        "session/create" => Page [] sign_in::trade_code,
        "session/get" => AnyKey [] sessions::get,
        "session/delete" => AnyKey [] sessions::sign_out,
        "auth/merge" => Page [] sessions::merge,
        "auth/erase" => Page [] sessions::erase,
        "export/create" => Secret [] export::create,
        "export/get" => Secret [] export::get,
        "export/archive" => NoKey [] export::download,
        "usage/get" => Secret [] usage::get,
    };

    fn max_body_bytes(&self) -> usize {
        MAX_BODY_BYTES
    }

    fn wrap(self: Arc<Self>, router: Router) -> Router {
        router.layer(axum::middleware::from_fn_with_state(self, cors::cors))
    }

    fn control(self: Arc<Self>) -> Router {
        control::router().with_state(self)
    }
}
