//! Simple Host: saved data for static sites, written by their owners and their signed-in visitors.

mod access;
mod address;
mod codes;
mod control;
mod dialect;
mod folders;
mod gate;
mod handlers;
mod json;
mod kinds;
mod mail;
mod rates;
mod receipts;
mod reply;
mod savers;
mod session;
mod site;
mod spreadsheet;
mod storage;

use std::sync::Arc;
use std::sync::mpsc::SyncSender;

use axum::Router;
use bythebook_spec::Contract;
use futures::FutureExt;
use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};

use self::dialect::Rest;
pub use self::folders::{Folders, ServedSite};
use self::handlers::{collections, data, deleted, google, history, items, personal, settings, sign_in, state, visitor};
use crate::Config;
use crate::error::{Error, Result};
use crate::platform::{Account, Job, Next, Platform, Worker};
use crate::web::{self, Handler, Service};

/// Room for the largest document, with white space, and with `\u` escapes that triple its size.
const MAX_BODY_BYTES: usize = 4 << 20;
const MINUTE_MS: u64 = 60_000;

pub struct SimpleHost {
    platform: Arc<Platform>,
    limits: Limits,
    /// Only then may people sign in without owning their address.
    is_on_loopback: bool,
    /// Where sign-in codes are shown.
    terminal: Option<SyncSender<String>>,
}

/// The limits table of the spec, by the overlay's names.
#[derive(Deserialize)]
struct Limits {
    page_bytes: usize,
    page_names: u64,
    entry_bytes: usize,
    entries_max: u64,
    undo_ms: u64,
    record_bytes: usize,
    people_max: u64,
    people_shown: u64,
    board_item_bytes: usize,
    board_max: u64,
    state_bytes: usize,
    state_reads: u64,
    state_reads_ms: u64,
    item_bytes: usize,
    adds: u64,
    adds_ms: u64,
    site_bytes: u64,
    history_ms: u64,
    deleted_ms: u64,
    mail_gap_ms: u64,
    code_digits: usize,
    code_ms: u64,
}

/// Background work on one site.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Task {
    Sweep { site: String },
    Mail { site: String, name: String },
}

impl SimpleHost {
    pub fn new(platform: &Arc<Platform>, config: &Config, contract: &Contract) -> anyhow::Result<Self> {
        let is_on_loopback = config.address.is_none_or(|address| address.is_loopback());
        let terminal = config.sign_in_codes.clone().filter(|_| is_on_loopback);
        Ok(Self { platform: Arc::clone(platform), limits: web::limits(contract)?, is_on_loopback, terminal })
    }
}

impl Service for SimpleHost {
    type Dialect = Rest;

    const NAME: &str = "simple-host";
    const CAPABILITIES: &[&str] = &control::CAPABILITIES;
    const HANDLERS: &[(&str, Handler<Self>)] = web::handlers! {
        "data/list" => settings::list_names,
        "data/declare" => settings::declare,
        "data/get" => data::get,
        "data/put" => data::put,
        "data/add" => items::add,
        "data/patch" => personal::patch,
        "data/delete" => personal::delete,
        "data/history" => personal::history,
        "data/restore" => personal::restore,
        "items/update" => items::update,
        "items/delete" => items::delete,
        "items/undo" => items::undo,
        "savers/set" => settings::set_savers,
        "savers/block" => settings::block,
        "state/get" => state::get,
        "state/put" => state::put,
        "state/patch" => state::patch,
        "state/history" => history::of_state,
        "state/version" => history::earlier_state,
        "state/restore" => history::restore_state,
        "history/clear" => history::clear,
        "collections/index" => collections::index,
        "collections/list" => collections::list,
        "collections/append" => items::add,
        "collections/clear" => collections::clear,
        "collections/update" => collections::update,
        "collections/delete" => collections::delete,
        "collections/restore" => deleted::restore,
        "collections/history" => history::of_name,
        "collections/revert" => history::revert,
        "collections/privacy" => settings::set_privacy,
        "collections/export" => collections::export,
        "deleted/list" => deleted::list,
        "deleted/empty" => deleted::empty,
        "deleted/purge" => deleted::purge,
        "deleted/restore" => deleted::restore_all,
        "auth/request" => sign_in::request_code,
        "auth/verify" => sign_in::verify,
        "oauth/google" => google::start,
        "oauth/providers" => visitor::providers,
    };
    const UNLISTED_HANDLERS: &[(&str, Handler<Self>)] = web::handlers! {
        "GET /auth.js" => visitor::script,
        "GET /v1/sites/{site}/me" => visitor::me,
        "GET /v1/sites/{site}/data/{name}/kind" => settings::kind,
        "POST /v1/sites/{site}/visitor/auth" => visitor::request_code,
        "POST /v1/sites/{site}/visitor/auth/verify" => visitor::verify,
        "POST /v1/visitor/logout" => visitor::sign_out,
        "GET /v1/visitor/oauth/stand-in" => google::show_stand_in,
        "POST /v1/visitor/oauth/stand-in" => google::finish_stand_in,
    };

    fn max_body_bytes(&self) -> usize {
        MAX_BODY_BYTES
    }

    fn unlisted_routes(self: Arc<Self>) -> Router {
        mail::stop_link_route().with_state(self)
    }

    fn control(self: Arc<Self>) -> Router {
        control::router().with_state(self)
    }
}

impl Worker for SimpleHost {
    fn work<'a>(&'a self, account: &'a Account, job: &'a Job, at_ms: u64) -> BoxFuture<'a, Result<Next>> {
        async move {
            let task: Task = job.task()?;
            let (Task::Sweep { site } | Task::Mail { site, .. }) = &task;
            let mut transaction = match self.begin_write(site).await {
                Ok(transaction) if transaction.site.owner == account.id => transaction,
                Ok(_) | Err(Error::NotFound) => return Ok(Next::Done),
                Err(error) => return Err(error),
            };
            transaction.now_ms = at_ms;
            match &task {
                Task::Sweep { .. } => transaction.sweep().await,
                Task::Mail { name, .. } => transaction.send_report(name).await.map(|()| Next::Done),
            }
        }
        .boxed()
    }
}
