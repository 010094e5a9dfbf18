//! Chooses a call that suits one name's kind and what it holds.

use serde_json::{Value, json};

use super::Chooser;
use crate::simple_host::model::call::Call;
use crate::simple_host::model::people::{KEY, NOBODY, SIGNED_IN, is_visitor};
use crate::simple_host::model::site::Item;
use crate::simple_host::policy::Kind;

impl Chooser<'_> {
    pub fn on_name(&mut self) -> Call {
        let is_untouched = !self.name.is_declared && self.name.items.is_empty();
        match self.name.kind {
            _ if self.random.chance(if is_untouched { 80 } else { 7 }) => self.declaration(),
            Kind::Page => self.on_page(),
            Kind::Personal => self.on_records(),
            _ => self.on_list(),
        }
    }

    fn declaration(&mut self) -> Call {
        let (scope, owner, name) = (self.scope, self.owner(), self.name);
        let kinds = [
            (scope.weight("submissions", if name.is_submissions() { 20 } else { 6 }), "entries"),
            (scope.weight("board", 4), "board"),
            (scope.weight("personal", 6), "mine"),
            (scope.weight("page info", 3), "content"),
            (if name.is_submissions() { 6 } else { 1 }, "privacy"),
        ];
        let (route, mut body) = match self.random.weighted(&kinds) {
            "privacy" => ("collections/privacy", json!({"private": name.kind != Kind::Private})),
            kind => ("data/declare", json!({"kind": kind})),
        };
        if body["kind"] == "entries" {
            let settings = [
                ("visibility", json!(self.random.pick(&["owner", "owner", "public"]))),
                ("notify", json!(self.random.pick(&["each", "each", "daily", "off"]))),
                ("one_per_person", json!(self.random.chance(40))),
            ];
            let has_past = !name.is_submissions() && (name.is_declared || !name.items.is_empty());
            for (field, value) in self.random.some(settings, if has_past { 100 } else { 55 }) {
                body[field] = value;
            }
        }
        if name.kind == Kind::Private && self.random.chance(60) {
            body["confirm_public"] = self.random.chance(85).into();
        }
        self.call(owner, route).with(body)
    }

    fn on_page(&mut self) -> Call {
        if self.random.chance(40) {
            let reader = self.caller(|_| true);
            return self.call(reader, "data/get");
        }
        let caller = self.caller(|caller| [KEY, SIGNED_IN, "bob"].contains(&caller));
        let route = self.random.weighted(&[(9, "data/put"), (1, "data/add")]);
        self.call(caller, route).with(self.values().item())
    }

    fn on_records(&mut self) -> Call {
        let caller = self.caller(|caller| is_visitor(caller) || caller == SIGNED_IN);
        let record = self.name.documents.get(caller).and_then(|document| document.value.as_ref());
        let restores = if self.name.cleared.is_empty() { 0 } else { 14 };
        let routes = [
            (3, "data/put"),
            (7, "data/patch"),
            (3, "data/delete"),
            (5, "data/get"),
            (2, "figures"),
            (1, "collections/clear"),
            (restores, "deleted/restore"),
        ];
        match (self.random.weighted(&routes), record) {
            ("figures", _) => Call { query: "count=1", ..self.call(KEY, "data/get") },
            (route @ ("collections/clear" | "deleted/restore"), _) => self.on_all_items(route),
            ("data/get", _) => Call { is_conditional: self.random.chance(50), ..self.call(caller, "data/get") },
            ("data/patch", Some(record)) => self.call(caller, "data/patch").with(self.values().patch(record)),
            ("data/delete", Some(_)) => self.call(caller, "data/delete"),
            _ => self.call(caller, "data/put").with(self.values().document()),
        }
    }

    fn on_list(&mut self) -> Call {
        let name = self.name;
        let live = self.random.any(name.live()).filter(|_| self.random.chance(93));
        let removed = match self.random.any(name.deleted().filter(|(_, removal)| self.site.now - removal.at <= 11)) {
            Some((recent, _)) if self.random.chance(70) => Some(recent),
            _ => self.random.any(name.items.iter().filter(|item| !item.is_live())),
        };
        let is_undoable = removed.and_then(|item| item.removal?.by).is_some();
        let (some_live, some_removed) = (usize::from(live.is_some()), usize::from(removed.is_some()));
        let is_shared = name.kind == Kind::Shared;
        let actions = [
            (if name.live().count() < 4 { 12 } else { 5 }, "add"),
            (some_live * if is_shared { 1 } else { 8 }, "update"),
            (some_live * 6, "delete"),
            (some_live, "collections/clear"),
            (some_live * 6 + 1, "read"),
            (some_removed * if is_undoable { 9 } else { usize::from(self.random.chance(40)) }, "items/undo"),
            (some_removed * 3, "collections/restore"),
            (some_removed * 2, "deleted/restore"),
            (some_removed, "deleted/purge"),
            (some_removed, "deleted/empty"),
            (some_removed, "deleted/list"),
        ];
        let any = self.random.any(&name.items).filter(|_| self.random.chance(10));
        match (self.random.weighted(&actions), any.or(live), any.or(removed)) {
            ("read", ..) => self.read(),
            (action @ ("update" | "delete"), Some(item), _) => self.on_live_item(action, item),
            ("items/undo", _, Some(item)) => {
                let remover = item.removal.and_then(|removal| removal.by).unwrap_or(item.sender);
                Call { on: item.name.clone(), ..self.call(remover, "items/undo") }.by(self.mostly(remover))
            }
            (route @ ("collections/restore" | "deleted/purge"), _, Some(item)) => {
                Call { on: item.name.clone(), ..self.call(KEY, route) }.by(self.owner())
            }
            (route, ..) if route.contains('/') => self.on_all_items(route),
            _ => self.addition(),
        }
    }

    fn addition(&mut self) -> Call {
        let kind = self.name.kind;
        let route =
            if kind == Kind::Board { "data/add" } else { self.random.pick(&["data/add", "collections/append"]) };
        let caller = if self.random.chance(15) { self.random.pick(&[KEY, SIGNED_IN]) } else { self.visitor() };
        let body = self.values().item();
        self.call(caller, route).with(self.maybe_forged(body))
    }

    fn on_live_item(&mut self, action: &str, item: &Item) -> Call {
        let kind = self.name.kind;
        let owners_share = match (action, kind) {
            (_, Kind::Shared) => 100,
            ("update", Kind::Board) => 0,
            ("update", Kind::Public) => 10,
            _ => 35,
        };
        let is_owners = self.random.chance(owners_share);
        let caller = match kind {
            _ if is_owners => self.caller(|caller| [KEY, SIGNED_IN].contains(&caller)),
            Kind::Board => self.visitor(),
            _ => self.mostly(item.sender),
        };
        let call = if action == "delete" {
            self.call(caller, if is_owners { "collections/delete" } else { "items/delete" })
        } else {
            let edit = self.values().edit(&item.data);
            self.call(caller, if is_owners { "collections/update" } else { "items/update" })
                .with(self.maybe_forged(edit))
        };
        Call { on: item.name.clone(), is_conditional: self.random.chance(35), ..call }
    }

    fn on_all_items(&mut self, route: &'static str) -> Call {
        let confirm = if self.random.chance(85) { self.place.name } else { "not" };
        let needs_window = self.name.kind == Kind::Board;
        let body = match route {
            "deleted/list" => return self.call(KEY, route),
            "deleted/restore" if self.random.chance(if needs_window { 90 } else { 40 }) => {
                json!({"all": true, "within_minutes": self.random.pick(&[3, 10, 20, 60, 1_440])})
            }
            "deleted/restore" => json!({"all": true}),
            _ => json!({"confirm": confirm}),
        };
        self.call(KEY, route).with(body).by(self.owner())
    }

    fn read(&mut self) -> Call {
        let (kind, is_submissions) = (self.name.kind, usize::from(self.name.is_submissions()));
        if kind == Kind::Board {
            let caller = self.random.weighted(&[(4, NOBODY), (1, KEY)]);
            return Call { is_conditional: true, ..self.call(caller, "data/get") };
        }
        let reader = self.caller(|caller| kind != Kind::Private || [KEY, SIGNED_IN].contains(&caller));
        let (caller, route, query) = match self.random.weighted(&[
            (3, "walk"),
            (1, "get"),
            (1, "export"),
            (is_submissions * 2, "mine"),
            (is_submissions, "count"),
        ]) {
            "walk" => {
                (reader, "collections/list", self.random.pick(&["", "limit=1", "limit=2", "limit=3", "limit=50"]))
            }
            "export" => (KEY, "collections/export", ""),
            "mine" => (self.caller(is_visitor), "data/get", "mine=1"),
            "count" => (reader, "data/get", "count=1"),
            _ => (reader, "data/get", ""),
        };
        Call { query, ..self.call(caller, route) }
    }

    fn mostly(&mut self, caller: &'static str) -> &'static str {
        if self.random.chance(85) { caller } else { self.caller(is_visitor) }
    }

    fn maybe_forged(&mut self, body: Value) -> Value {
        let is_forged = self.name.kind == Kind::Private && self.random.chance(15);
        if is_forged { self.values().with_forged_stamps(body) } else { body }
    }
}
