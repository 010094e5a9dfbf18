//! The callers, their addresses, and who may save.

use bythebook_engine::wire::json::text;
use serde_json::Value;

use super::call::{Call, Outcome};
use super::site::Site;
use crate::simple_host::policy::Role;

pub const KEY: &str = "the owner";
pub const SIGNED_IN: &str = "the owner signed in";
pub const NOBODY: &str = "nobody";
pub const STRANGER: &str = "stranger with their own key";
pub const ELSEWHERE: &str = "alice signed in to another site";

/// What the address of every visitor ends with.
pub const MAIL_DOMAIN: &str = "${site.mail_domain}";

#[derive(Clone, Default)]
pub struct Savers {
    /// `None` while anyone may save.
    allowed: Option<Vec<String>>,
    pub blocked: Vec<String>,
}

/// Whether the caller is signed in to the site, and is not its owner.
pub fn is_visitor(caller: &str) -> bool {
    ![KEY, SIGNED_IN, NOBODY, STRANGER, ELSEWHERE].contains(&caller)
}

/// A visitor's address.
pub fn address(visitor: &str) -> String {
    match visitor.split_once(" of ") {
        Some((person, "a subdomain")) => format!("{person}@sub.{MAIL_DOMAIN}"),
        Some((person, _)) => format!("{person}@other-{MAIL_DOMAIN}"),
        None => format!("{visitor}@{MAIL_DOMAIN}"),
    }
}

/// The address that an item is known by. The key has none.
pub fn sender_address(site: &str, caller: &str) -> Option<String> {
    match caller {
        KEY => None,
        SIGNED_IN => Some(format!("${{{site}.owner_email}}")),
        visitor => Some(address(visitor)),
    }
}

/// The caller who has the same address without a `+tag`.
pub fn mailbox(caller: &str) -> &str {
    caller.split_once('+').map_or(caller, |(person, _)| person)
}

fn matches(entries: &[String], address: &str) -> bool {
    entries.iter().any(|entry| entry == address || (entry.starts_with('@') && address.ends_with(entry)))
}

impl Savers {
    /// `None` for a visitor who is listed only without their `+tag`.
    pub fn role(&self, caller: &str) -> Option<Role> {
        Some(match (caller, &self.allowed) {
            (KEY, _) => Role::Key,
            (SIGNED_IN, _) => Role::OwnerSession,
            (NOBODY | ELSEWHERE, _) => Role::Nobody,
            (STRANGER, _) => Role::StrangersKey,
            _ if self.blocks(caller) => Role::Blocked,
            (_, Some(allowed)) if !matches(allowed, &address(caller)) => {
                (!matches(allowed, &address(mailbox(caller)))).then_some(Role::Blocked)?
            }
            _ => Role::Visitor,
        })
    }

    pub fn blocks(&self, visitor: &str) -> bool {
        matches(&self.blocked, &address(mailbox(visitor)))
    }

    pub fn set(&mut self, body: &Value) -> Option<Outcome> {
        let entries =
            |key: &str| Some(Vec::from_iter(body[key].as_array()?.iter().map(|entry| text(entry).to_owned())));
        let allowed = match body["mode"].as_str()? {
            // A service may refuse a list that admits nobody.
            "listed" => Some(entries("allow").filter(|allowed| !allowed.is_empty())?),
            _ => None,
        };
        *self = Self { allowed, blocked: entries("block")? };
        Some(Outcome::saved())
    }
}

impl Site {
    /// Blocks an address, or the sender of the item that the body names in `id`.
    pub fn block(&mut self, call: &Call) -> Option<Outcome> {
        let blocked = match call.body["email"].as_str() {
            Some(email) => email.to_owned(),
            None => {
                let name = self.names.get(call.body["collection"].as_str()?)?;
                let item = name.live().find(|item| call.body["id"] == item.name)?;
                is_visitor(item.sender).then(|| address(mailbox(item.sender)))?
            }
        };
        self.savers.blocked.push(blocked);
        Some(Outcome::saved())
    }
}
