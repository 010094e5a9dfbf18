//! The suite's own reading of who may do what to each kind of data.

use serde_json::Value;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Shared,
    Page,
    Private,
    Public,
    Personal,
    Board,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Key,
    OwnerSession,
    /// The visitor who saved the existing item.
    Sender,
    Visitor,
    Blocked,
    Nobody,
    StrangersKey,
}

#[derive(Clone, Copy)]
pub struct Declared {
    pub kind: Kind,
    pub one_per_person: bool,
}

pub const ALLOWED: &str = "2xx";
const REFUSED: &str = "4xx";

impl Declared {
    pub fn of(declaration: &Value) -> Option<Self> {
        let kind = match declaration["kind"].as_str() {
            None => Kind::Shared,
            Some("content") => Kind::Page,
            Some("entries") if declaration["visibility"] == "public" => Kind::Public,
            Some("entries") => Kind::Private,
            Some("mine") => Kind::Personal,
            Some("board") => Kind::Board,
            Some(_) => return None,
        };
        Some(Self { kind, one_per_person: declaration["one_per_person"] == true })
    }

    /// Whether a read that succeeds shows what was saved.
    pub fn shows_data(self, role: Role) -> bool {
        match self.kind {
            Kind::Personal => role == Role::Sender,
            Kind::Private => role.is_owner(),
            _ => true,
        }
    }

    /// The answers that the manual allows, or `None` where it does not say.
    pub fn answer(self, route: &str, role: Role) -> Option<&'static str> {
        match route {
            "data/get" | "collections/list" => self.read(route, role),
            "collections/export" => self.export(role),
            _ if role == Role::StrangersKey => Some(self.strangers_write(route)),
            "data/add" | "collections/append" => self.add(route, role),
            "data/put" => self.put(role),
            "items/update" | "items/delete" => self.change_as_visitor(role),
            "collections/update" | "collections/delete" => self.change_as_owner(route, role),
            _ => self.clear(role),
        }
    }

    /// The answers to a write with a stranger's key. Where the owner's key may not write either, any refusal will do.
    fn strangers_write(self, route: &str) -> &'static str {
        let is_for_visitors = match route {
            "data/add" | "collections/append" => self.kind != Kind::Shared,
            "data/put" => self.kind != Kind::Page,
            _ => route.starts_with("items/"),
        };
        if is_for_visitors || self.kind == Kind::Personal { REFUSED } else { "404" }
    }

    fn read(self, route: &str, role: Role) -> Option<&'static str> {
        Some(match (self.kind, role) {
            (Kind::Personal, Role::Key) => "2xx or 403 personal_data",
            (Kind::Personal, Role::Sender | Role::Visitor | Role::OwnerSession) if route == "data/get" => ALLOWED,
            (Kind::Personal, Role::Sender) => return None,
            (Kind::Personal, _) => "2xx or 4xx",
            (Kind::Private, _) if role.is_owner() => ALLOWED,
            (Kind::Private, Role::StrangersKey) => "404",
            (Kind::Private, _) if route == "data/get" => "404",
            (Kind::Private, _) => "404 not_found",
            (_, Role::StrangersKey) => return None,
            (Kind::Page | Kind::Board, _) if route != "data/get" => return None,
            _ => ALLOWED,
        })
    }

    fn export(self, role: Role) -> Option<&'static str> {
        match (self.kind, role) {
            (Kind::Page, _) | (Kind::Personal, Role::Sender) | (Kind::Board, Role::Key) => None,
            (Kind::Personal, _) => Some("2xx or 4xx"),
            (_, Role::Key) => Some(ALLOWED),
            (_, Role::OwnerSession) => None,
            (Kind::Private, _) => Some(REFUSED),
            _ => Some("2xx or 4xx"),
        }
    }

    fn add(self, route: &str, role: Role) -> Option<&'static str> {
        let is_data = route == "data/add";
        Some(match (self.kind, role) {
            (Kind::Page, Role::OwnerSession) if is_data => "409 wrong_kind",
            (Kind::Page, _) | (Kind::Personal, Role::Key | Role::Nobody) => REFUSED,
            (Kind::Personal, _) => return None,
            (_, Role::Nobody) => "401 visitor_auth_required",
            (_, Role::Blocked) => "403 not_allowed_to_save",
            (Kind::Private, Role::Key) if is_data => "403 private_visitor_only or 401 visitor_auth_required",
            (Kind::Private, Role::Key) => "403 private_visitor_only",
            (Kind::Public | Kind::Board, Role::Key) => return None,
            (Kind::Shared, Role::Key) if is_data => return None,
            (Kind::Board, _) if !is_data => return None,
            (_, Role::Sender) if self.one_per_person => "409 one_per_person",
            // The preceding `data/add` has used up this caller's one entry.
            _ if self.one_per_person && !is_data => return None,
            _ => ALLOWED,
        })
    }

    fn put(self, role: Role) -> Option<&'static str> {
        Some(match (self.kind, role) {
            (Kind::Page, _) if role.is_owner() => ALLOWED,
            (Kind::Page, Role::Sender | Role::Visitor) => "403 owner_only",
            (Kind::Private | Kind::Public, Role::Key) => "409 wrong_kind",
            (Kind::Personal, Role::Key) => "403 personal_data",
            (Kind::Personal, Role::Blocked) | (Kind::Shared | Kind::Board, Role::Key | Role::OwnerSession) => {
                return None;
            }
            (Kind::Personal, Role::Sender | Role::Visitor | Role::OwnerSession) => ALLOWED,
            _ => REFUSED,
        })
    }

    /// The answers to a change of the sender's item through the visitors' routes.
    fn change_as_visitor(self, role: Role) -> Option<&'static str> {
        Some(match (self.kind, role) {
            (Kind::Page | Kind::Personal, _) | (_, Role::Key | Role::OwnerSession) => return None,
            (Kind::Shared, _) => REFUSED,
            (Kind::Board, Role::Nobody) => "401 visitor_auth_required",
            (Kind::Board, Role::Blocked) => "403 not_allowed_to_save",
            (Kind::Board, _) | (_, Role::Sender) => ALLOWED,
            (_, Role::Nobody) => "404 or 401 visitor_auth_required",
            (_, Role::Blocked) => "404 or 403 not_allowed_to_save",
            _ => "404",
        })
    }

    /// The answers to a change of the sender's item through the owner's routes.
    fn change_as_owner(self, route: &str, role: Role) -> Option<&'static str> {
        let is_edit = route == "collections/update";
        Some(match (self.kind, role) {
            (Kind::Page | Kind::Personal, _) => return None,
            (Kind::Board, Role::Nobody | Role::Blocked) => REFUSED,
            (Kind::Board, _) if is_edit || !role.is_owner() => return None,
            (Kind::Shared | Kind::Public, _) if role.is_owner() && is_edit => "409 append_only",
            _ if role.is_owner() => ALLOWED,
            (Kind::Private, Role::Nobody) => "404 not_found or 401 visitor_auth_required",
            (Kind::Private, Role::Blocked) => "404 not_found or 403 not_allowed_to_save",
            (Kind::Private, _) => "404 not_found",
            _ => REFUSED,
        })
    }

    fn clear(self, role: Role) -> Option<&'static str> {
        match (self.kind, role) {
            (Kind::Page, Role::Key) | (_, Role::OwnerSession) => None,
            (_, Role::Key) => Some(ALLOWED),
            _ => Some(REFUSED),
        }
    }
}

impl Role {
    pub fn is_owner(self) -> bool {
        matches!(self, Self::Key | Self::OwnerSession)
    }
}
