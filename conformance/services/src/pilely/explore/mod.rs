//! What the models of Pilely's services share: the accounts and groups around a service.

mod account;
mod platform;
mod size;

use bythebook_engine::target::Session;
use bythebook_engine::wire::Caller;

pub use self::account::{Access, Account, Allowance, HOUR, MINUTE, Time};
pub use self::platform::{Change, Platform, members};
pub use self::size::Size;
use crate::platform::identity::{Identity, OWNER, THE_APP};
use crate::platform::{Controlled, ReadyMade};

/// Whether the target has credentials for a caller.
pub fn can_call<S: Controlled>(session: &Session, phrase: &str) -> bool {
    let through_app = S::PEOPLE_CALL_THROUGH_THE_APP;
    let Ok(identity) = Identity::parse(phrase, through_app) else { return false };
    match (ReadyMade::of(session).ok().flatten(), &identity) {
        (Some(listed), identity) => {
            let is_known = match identity {
                Identity::Person { name, through } => {
                    listed.person(name).is_ok() && through.iter().all(|app| app == THE_APP || listed.app(app).is_ok())
                }
                _ => true,
            };
            is_known && listed.headers(S::NAME, &Caller::new(phrase, true), through_app).is_ok()
        }
        (None, Identity::Backend { .. }) => session.control.has("backend"),
        (None, Identity::Visitor { .. }) => session.control.has("anonymous"),
        (None, Identity::Agent { .. }) => session.control.has("agent"),
        (None, _) => true,
    }
}

/// A person's name as steps write it.
pub fn person(name: &'static str) -> &'static str {
    if name == OWNER { "the owner" } else { name }
}
