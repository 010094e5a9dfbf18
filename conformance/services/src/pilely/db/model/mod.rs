//! The explorer's model of simple-db: its databases, tables and records, and what each request must be answered.

mod account;
mod apps;
mod callers;
mod choose;
#[cfg(test)]
mod coverage;
mod files;
mod filter;
mod lists;
mod operation;
mod records;
mod sizes;
mod table;
mod tables;
mod usage;

use std::collections::{BTreeSet, HashMap};

use bythebook_engine::scenario::OperationSteps;
use bythebook_engine::target::Session;
use indexmap::IndexMap;
use serde_json::Value;

use self::callers::{App, Requester};
use self::operation::{Call, Operation, TableId};
use self::table::{Column, Record, Table};
use super::SimpleDb;
use crate::explore::{Feature, NEW_ACCOUNTS, Random, Refusals, Request, Scope, ServiceModel};
use crate::pilely::explore::{Access, Change, Platform, can_call};
use crate::platform::identity::{OWNER, STRANGER};

pub use self::records::sum;

const CREATED: &str = "_created_at_ms";
const UPDATED: &str = "_updated_at_ms";
const SUBMITTER: &str = "_submitter_user_id";
/// The people whose usage is watched. The last owns nothing, and so must never be charged.
const WATCHED: [&str; 3] = [OWNER, STRANGER, "alice"];

#[derive(Default)]
pub struct Databases {
    platform: Platform,
    /// Whether each app has a database now, where that is not as the opening step left it.
    databases: HashMap<App, bool>,
    email_accounts: BTreeSet<App>,
    /// The latest table of each name in each app, including those of deleted databases.
    tables: IndexMap<TableId, Table>,
    /// Every record by its name, including the deleted ones.
    records: IndexMap<String, Record>,
    cursors: IndexMap<String, lists::Cursor>,
    uploads: IndexMap<String, files::Upload>,
    /// By the name of the person who pays.
    meters: HashMap<&'static str, usage::Meter>,
}

/// A call, with what every route has to know of it.
struct Incoming<'a> {
    call: &'a Call,
    /// The call's request, with its `on` in the words that steps take.
    request: Request,
    requester: Requester,
    /// The name of the app's owner.
    payer: &'static str,
}

impl ServiceModel for Databases {
    type Operation = Operation;

    const CALLERS: &[(usize, &str)] = callers::CALLERS;
    const FEATURES: &[Feature] = &[
        Feature { name: "groups", percent: 60, needs: &["groups"] },
        Feature { name: "traffic", percent: 25, needs: &["traffic"] },
        Feature { name: "usage", percent: 60, needs: &["storage"] },
        Feature { name: "allowance", percent: 55, needs: &["storage"] },
        Feature { name: "clock", percent: 65, needs: &["clock"] },
        Feature { name: "background work", percent: 100, needs: &["clock"] },
        Feature { name: "email", percent: 45, needs: &["email", "clock"] },
        Feature { name: "files", percent: 50, needs: &[] },
        Feature { name: "new sorts", percent: 60, needs: &[] },
        Feature { name: "tables", percent: 55, needs: &[] },
        Feature { name: "apps", percent: 35, needs: &[NEW_ACCOUNTS] },
        Feature { name: "owners", percent: 25, needs: &[NEW_ACCOUNTS] },
        Feature { name: NEW_ACCOUNTS, percent: 100, needs: &[NEW_ACCOUNTS] },
        Feature { name: "deleted databases", percent: 35, needs: &[] },
        Feature { name: "awkward values", percent: 65, needs: &[] },
        Feature { name: "awkward names", percent: 35, needs: &[] },
        Feature { name: "markdown", percent: 45, needs: &[] },
    ];
    const OPENING: Option<&str> = Some("Given a database");
    const TURNS: usize = 80;
    const FIRST_CHECK_EPISODES: u64 = 42;
    const FURTHER_CHECK_EPISODES: &[u64] = &[74, 76, 1935];

    /// A few long histories find more than many of middling length, and all together may add only a fifth to a check.
    fn turns_in_a_check(number: u64) -> usize {
        if number % 4 == 1 || number > Self::FIRST_CHECK_EPISODES { Self::TURNS } else { 24 }
    }

    fn can_call(session: &Session, caller: &str) -> bool {
        can_call::<SimpleDb>(session, caller)
    }

    fn choose(&self, random: &mut Random, scope: &Scope, turn: usize) -> Operation {
        choose::Chooser { model: self, random, scope, turn }.operation()
    }

    fn closing(&self, scope: &Scope) -> Vec<Operation> {
        let payers =
            [OWNER, STRANGER].into_iter().filter(|payer| self.tables.keys().any(|id| id.app.owner() == *payer));
        let mut operations = Vec::from_iter(payers.clone().flat_map(Change::restoring).map(Operation::Platform));
        operations.push(Operation::Audit);
        operations
            .extend(payers.filter(|_| scope.has("background work")).map(|of| Operation::Settle { of, hours: 26 }));
        // Whatever was counted wrongly along the way is left over once every record has gone.
        for (name, record) in &self.records {
            if !record.is_deleted && self.meters.contains_key(record.table.app.owner()) {
                let delete = Call::by_owner("records/delete", &record.table, Value::Null);
                operations.push(Operation::Call(Call { record: name.clone(), ..delete }));
            }
        }
        operations.extend(WATCHED.map(|of| Operation::CheckUsage { of }));
        operations
    }

    fn predict(&mut self, operation: &Operation) -> Option<OperationSteps> {
        match operation {
            Operation::Call(call) => self.answer(call),
            Operation::Platform(change) => self.change_platform(change),
            Operation::NoteUsage { of } => self.note_usage(of),
            Operation::CheckUsage { of } => self.unchanged_usage(of).map(OperationSteps::looking),
            Operation::EmailAccount(app) => self.add_email_account(*app),
            Operation::Put { upload, bytes } => self.put(upload, *bytes),
            Operation::AwaitSorts(table) => self.await_sorts(table),
            Operation::Settle { of, hours } => self.settle(of, *hours),
            Operation::Audit => self.audit(),
        }
    }

    fn simpler(operation: &Operation) -> Vec<Operation> {
        operation.simpler()
    }

    fn race(random: &mut Random, scope: &Scope) -> Vec<String> {
        super::race::steps(random, scope)
    }
}

impl Databases {
    fn answer(&mut self, call: &Call) -> Option<OperationSteps> {
        let app = call.table.app;
        let incoming = &Incoming {
            call,
            request: Request { on: self.words_for(call), ..call.request.clone() },
            requester: Requester::of(call.request.caller, app, &self.platform),
            payer: app.owner(),
        };
        match call.request.route {
            "apps/create" => self.create_database(incoming),
            "apps/delete" => self.delete_database(incoming),
            "apps/list" => self.list_apps(incoming),
            "tables/create" => self.create_table(incoming),
            "tables/list" => self.list_tables(incoming),
            "columns/add" => self.add_column(incoming),
            "access/set" => self.set_access(incoming),
            "notify/set" => self.set_email(incoming),
            "sorts/set" => self.set_sorts(incoming),
            "upload/start" => self.start_upload(incoming),
            "files/download" => self.download(incoming),
            "records/create" => self.create(incoming),
            "records/list" => self.list(incoming),
            "records/get" => self.get(incoming),
            _ => self.change(incoming),
        }
    }

    /// What stands after `on` in the call's steps.
    fn words_for(&self, call: &Call) -> String {
        let thing = match call.request.route {
            "apps/list" => String::new(),
            "apps/create" | "apps/delete" | "tables/create" | "tables/list" => call.table.app.words().into(),
            _ if call.record.is_empty() => self.table_words(&call.table),
            _ => format!("\"{}\"", call.record),
        };
        if call.column.is_empty() { thing } else { format!("{thing} and column \"{}\"", call.column) }
    }

    /// A table's name alone stands for the latest table that was given it, in whichever app.
    fn table_words(&self, table: &TableId) -> String {
        let has_namesake = self.tables.keys().any(|other| other.name == table.name && other.app != table.app);
        if has_namesake {
            format!("{} and table \"{}\"", table.app.words(), table.name)
        } else {
            format!("\"{}\"", table.name)
        }
    }

    fn refusals(&self, incoming: &Incoming, is_admitted: bool, access: Access) -> Option<Refusals> {
        self.platform.refusals(incoming.payer, &incoming.requester.identity, is_admitted, access)
    }

    /// The steps of a refused call. A refused write must also leave the usage alone.
    fn refused(&self, incoming: &Incoming, refusals: &Refusals) -> OperationSteps {
        let Incoming { request, payer, .. } = incoming;
        let mut steps = request.refused(refusals);
        if refusals.answers() == "402 storage_over_quota" && !request.in_markdown {
            steps.full.extend(self.platform.account(payer).days_left_step());
        }
        if matches!(request.route, "records/create" | "records/update" | "records/delete") {
            steps.full.extend(self.unchanged_usage(payer));
        }
        steps
    }

    fn live_records<'a>(&'a self, table: &'a TableId) -> impl Iterator<Item = (&'a String, &'a Record)> {
        self.records.iter().filter(move |(_, record)| record.table == *table && !record.is_deleted)
    }

    fn live_tables(&self) -> impl Iterator<Item = (&TableId, &Table)> {
        self.tables.iter().filter(|(_, table)| !table.is_deleted)
    }

    fn records_paid_by<'a>(&'a self, payer: &'a str) -> impl Iterator<Item = (&'a String, &'a Record)> {
        self.records.iter().filter(move |(_, record)| record.table.app.owner() == payer && !record.is_deleted)
    }
}

/// Whether a value other than null may be compared with, or stand in, a column of this type. Files have their own rules.
fn fits(kind: &str, value: &Value) -> bool {
    match kind {
        "text" => value.is_string(),
        "integer" => value.is_i64(),
        "real" => value.is_number(),
        "boolean" => value.is_boolean(),
        "json" => !value.is_null(),
        _ => false,
    }
}

/// The entries of an object. Any other value has none.
fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
