//! Chooses the next operation from the current data, so that most of them find something to act on.

mod files;
mod lists;
mod records;
mod tables;
mod values;

use serde_json::{Value, json};

use super::{App, Call, Databases, Operation, Requester, Table, TableId, WATCHED};
use crate::explore::{NEW_ACCOUNTS, Random, Scope};
use crate::pilely::explore::Change;
use crate::platform::identity::STRANGER;

pub struct Chooser<'a> {
    pub model: &'a Databases,
    pub random: &'a mut Random,
    pub scope: &'a Scope,
    pub turn: usize,
}

impl<'a> Chooser<'a> {
    pub fn operation(&mut self) -> Operation {
        let (model, scope) = (self.model, self.scope);
        let is_unwatched = |of: &&str| !model.meters.contains_key(of) && (*of != STRANGER || scope.has("owners"));
        if let Some(of) = WATCHED.into_iter().find(is_unwatched).filter(|_| scope.has("usage")) {
            return Operation::NoteUsage { of };
        }
        let chosen = self.table();
        let payer = chosen.map_or(App::First, |(id, _)| id.app).owner();
        match model.platform.choose(self.random, scope, payer, self.turn) {
            Some(Change::Allowance { .. }) if model.is_usage_unsettled(payer) && scope.has("background work") => {
                return Operation::Settle { of: payer, hours: 3 };
            }
            Some(Change::Allowance { .. }) if !model.is_usage_known(payer) => {}
            Some(change) => return Operation::Platform(change),
            None => {}
        }
        let mut operation = match (self.app_without_a_table(), chosen) {
            (None, Some((id, table))) => self.on_table(id, table),
            (app, _) => Operation::Call(self.new_table(app.unwrap_or_default())),
        };
        if let Operation::Call(Call { request, .. }) = &mut operation {
            request.compares = self.random.chance(12);
            request.in_markdown = scope.has("markdown") && self.random.chance(25);
        }
        operation
    }

    /// Half of the turns go to the first table, because a long history finds more bugs than several short ones.
    fn table(&mut self) -> Option<(&'a TableId, &'a Table)> {
        let model = self.model;
        match self.random.between(0, 19) {
            0 => self.random.any(&model.tables),
            1..10 => self.random.any(model.live_tables()),
            _ => model.live_tables().next(),
        }
    }

    /// Each table is made early, though not all at once. One that went with its database is made again.
    fn app_without_a_table(&mut self) -> Option<App> {
        let has = |feature| usize::from(self.scope.has(feature));
        let mut wanted = App::ALL.into_iter().zip([1 + has("tables"), has("apps"), has("owners")]);
        let count = |app| self.model.live_tables().filter(|(id, _)| id.app == app).count();
        wanted.find(|(app, tables)| count(*app) < *tables).map(|(app, _)| app).filter(|_| self.random.chance(40))
    }

    fn on_table(&mut self, id: &'a TableId, table: &'a Table) -> Operation {
        let (model, scope, payer) = (self.model, self.scope, id.app.owner());
        let records = model.live_records(id).count();
        let only_if = |applies: bool, weight: usize| if applies { weight } else { 0 };
        let (has_records, has_files) = (records > 0, table.file_columns().next().is_some());
        let account = model.platform.account(payer);
        let choice = self.random.weighted(&[
            (if records < 4 { 36 } else { 12 }, "records/create"),
            (only_if(has_records, 22), "records/update"),
            (only_if(has_records, if account.is_limited() { 14 } else { 5 }), "records/delete"),
            (only_if(has_records, 7), "records/get"),
            (if has_records { 20 } else { 3 }, "records/list"),
            (only_if(has_files, 34), "files"),
            (5, "access/set"),
            (3, "columns/add"),
            (scope.weight("new sorts", 4), "sorts/set"),
            (scope.weight("email", if table.email.is_none() { 50 } else { 1 }), "notify/set"),
            (2, "tables/list"),
            (1, "tables/create"),
            (scope.weight(NEW_ACCOUNTS, 1), "apps/list"),
            (scope.weight("deleted databases", only_if(self.turn > 25, 4)), "apps/delete"),
            (scope.weight("background work", only_if(table.is_building(), 20)), "sorts"),
            (scope.weight("background work", if model.is_usage_unsettled(payer) { 22 } else { 1 }), "settle"),
        ]);
        Operation::Call(match choice {
            "files" => return self.on_files(id, table),
            "sorts" => return Operation::AwaitSorts(id.clone()),
            "settle" => return Operation::Settle { of: payer, hours: 3 },
            "notify/set" if !model.email_accounts.contains(&id.app) && self.random.chance(90) => {
                return Operation::EmailAccount(id.app);
            }
            "records/create" => self.create(id, table),
            "records/list" => self.list(id, table),
            "records/update" | "records/delete" | "records/get" => self.on_record(choice, id, table),
            "tables/create" => self.new_table(id.app),
            "tables/list" | "apps/list" => {
                let body = json!({"limit": self.random.between(1, 2)});
                self.by_owner(choice, id, body)
            }
            "apps/delete" => self.by_owner(choice, id, Value::Null),
            _ => self.change_table(choice, id, table),
        })
    }

    /// A call that is usually the owner's.
    fn by_owner(&mut self, route: &'static str, table: &TableId, body: Value) -> Call {
        let caller = match self.random.between(0, 9) {
            0 => self.random.weighted(&self.scope.callers),
            1 => self.caller(table.app, Requester::is_owner),
            _ => table.app.owners_call(),
        };
        Call::new(caller, route, table, body)
    }

    /// While only the owner is served, half of the calls are theirs.
    fn caller(&mut self, app: App, is_admitted: impl Fn(&Requester) -> bool) -> &'static str {
        let platform = &self.model.platform;
        let is_admitted = |caller: &str| is_admitted(&Requester::of(caller, app, platform));
        let is_owners_turn = platform.account(app.owner()).shuts_others_out() && self.random.chance(50);
        if is_owners_turn || !self.scope.callers.iter().any(|(_, caller)| is_admitted(caller)) {
            return app.owners_call();
        }
        self.scope.choose_caller(self.random, is_admitted)
    }
}
