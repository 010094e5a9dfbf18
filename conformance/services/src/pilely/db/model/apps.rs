//! The routes on whole databases.

use bythebook_engine::scenario::OperationSteps;
use serde_json::{Value, json};

use super::{App, Databases, Incoming};
use crate::explore::{Request, id_of};
use crate::pilely::explore::{Access, Size};
use crate::platform::identity::Identity;

impl Databases {
    pub(super) fn has_database(&self, app: App) -> bool {
        self.databases.get(&app).copied().unwrap_or(app == App::First)
    }

    pub(super) fn create_database(&mut self, incoming: &Incoming) -> Option<OperationSteps> {
        let (app, is_owner) = (incoming.call.table.app, incoming.requester.is_owner());
        let mut refusals = self.refusals(incoming, is_owner, Access::Other)?;
        refusals.add_if(is_owner && !refusals.any() && self.has_database(app), "409 db_already_exists");
        if refusals.any() {
            return Some(self.refused(incoming, &refusals));
        }
        self.databases.insert(app, true);
        Some(incoming.request.written(&json!({"app": {"app_id": id_of(app.name())}})))
    }

    pub(super) fn delete_database(&mut self, incoming: &Incoming) -> Option<OperationSteps> {
        let (app, payer) = (incoming.call.table.app, incoming.payer);
        let is_admitted = incoming.requester.is_owner() && self.has_database(app);
        let refusals = self.refusals(incoming, is_admitted, Access::ListOrDelete)?;
        if refusals.any() {
            return Some(self.refused(incoming, &refusals));
        }
        let (gone, kept): (Vec<_>, Vec<_>) =
            self.records_paid_by(payer).partition(|(_, record)| record.table.app == app);
        let size: Size = gone.iter().map(|(_, record)| self.tables[&record.table].size_of(record)).sum();
        let (names, keeps_data) = (Vec::from_iter(gone.into_iter().map(|(name, _)| name.clone())), !kept.is_empty());
        self.platform.account_mut(payer).store(-size, keeps_data)?;
        self.databases.insert(app, false);
        self.tables.iter_mut().filter(|(id, _)| id.app == app).for_each(|(_, table)| table.is_deleted = true);
        names.iter().for_each(|name| self.records[name].is_deleted = true);
        // The manual does not say what these are worth to a new table of the same name.
        self.cursors.retain(|_, cursor| cursor.table.app != app);
        self.uploads.retain(|_, upload| upload.table.app != app || upload.is_used);
        let steps = incoming.request.written(&json!({"app_id": id_of(app.name())}));
        Some(steps.and_always(self.freed_usage(payer, &names, size)))
    }

    /// A call through an app shows that app alone.
    pub(super) fn list_apps(&self, incoming: &Incoming) -> Option<OperationSteps> {
        let Identity::Person { through, .. } = &incoming.requester.identity else { return None };
        let refusals = self.refusals(incoming, true, Access::ListOrDelete).filter(|_| incoming.requester.is_owner())?;
        if refusals.any() {
            return Some(incoming.request.answered(&refusals.answers()));
        }
        let is_listed = |app: &App| {
            app.owner() == incoming.payer && self.has_database(*app) && through.iter().all(|name| name == app.name())
        };
        let ids = Value::from_iter(App::ALL.into_iter().filter(is_listed).map(|app| id_of(app.name())));
        Some(walk(&incoming.request).and(format!("Then the walk's apps[].app_id is {ids} in any order")))
    }

    pub(super) fn list_tables(&self, incoming: &Incoming) -> Option<OperationSteps> {
        let app = incoming.call.table.app;
        let is_admitted = incoming.requester.is_owner() && self.has_database(app);
        let refusals = self.refusals(incoming, is_admitted, Access::ListOrDelete)?;
        Some(if refusals.any() { self.refused(incoming, &refusals) } else { self.table_walk(&incoming.request, app) })
    }

    pub(super) fn table_walk(&self, request: &Request, app: App) -> OperationSteps {
        let tables = Vec::from_iter(self.live_tables().filter(|(id, _)| id.app == app));
        let mut steps = walk(request).and(format!("Then the walk's tables has the length {}", tables.len()));
        let contains = |(id, table): (&super::TableId, &super::Table)| {
            format!("Then the walk's tables contains {}", table.describe(&id.name))
        };
        steps.full.extend(tables.into_iter().map(contains));
        steps
    }
}

fn walk(request: &Request) -> OperationSteps {
    OperationSteps::looking(format!("When {}", request.in_json().phrase("walks")))
}
