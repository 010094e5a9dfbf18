//! Every access decision, with no I/O.

use uuid::Uuid;

use super::address::Address;
use super::kinds::{Kind, Rules};
use super::reply::{csrf_required, foreign_page, not_found, personal_data, sign_in_required, wrong_kind};
use super::savers::Savers;
use super::session::Session;
use super::site::Site;
use crate::error::{Error, Result};

/// Which callers a route admits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AuthRequirement {
    /// The rules of the name decide.
    Anyone,
    /// The key, or the owner's own session.
    Owner,
    Key,
}

/// The credentials of a request, and where it came from.
pub struct RequestIdentity<'a> {
    pub key_of: Option<Uuid>,
    pub session: Option<&'a Session>,
    pub address: Address,
    pub is_from_foreign_page: bool,
    pub has_csrf_header: bool,
    pub is_write: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Who {
    Key,
    Visitor {
        email: String,
        is_owner: bool,
    },
    /// Signed in to the site, but calling an address where that does not count.
    WrongAddress,
    Nobody,
}

pub fn admit(site: &Site, identity: &RequestIdentity<'_>, auth: AuthRequirement) -> Result<Who> {
    if identity.key_of.is_some_and(|account| account != site.owner)
        && (identity.is_write || auth != AuthRequirement::Anyone)
    {
        return Err(Error::NotFound);
    }
    if identity.is_from_foreign_page {
        return Err(foreign_page());
    }
    if let Some(domain) = site.domain.as_ref().filter(|_| identity.is_write && identity.address == Address::Elsewhere) {
        return Err(Error::refused(401, "use_custom_domain", "this site saves on its own domain")
            .with(|refusal| refusal.extra = Some(("domain", domain.as_str().into()))));
    }
    let who = identify(site, identity);
    match (&who, auth) {
        (Who::Key, _) => Ok(who),
        (_, AuthRequirement::Key) if identity.key_of.is_none() => {
            Err(Error::refused(401, "api_key_required", "send the owner's X-API-Key"))
        }
        (_, AuthRequirement::Key | AuthRequirement::Owner) if !who.is_owner() => Err(not_found()),
        (Who::Visitor { .. }, _) if identity.is_write && !identity.has_csrf_header => Err(csrf_required()),
        _ => Ok(who),
    }
}

fn identify(site: &Site, identity: &RequestIdentity<'_>) -> Who {
    if let Some(account) = identity.key_of {
        // Other people's pages share the old hosts, so nothing private is read there.
        let counts = account == site.owner && (identity.is_write || identity.address != Address::Elsewhere);
        return if counts { Who::Key } else { Who::Nobody };
    }
    match identity.session.filter(|session| session.site == site.id) {
        Some(Session { email, .. }) if identity.address == Address::Own => {
            Who::Visitor { email: email.clone(), is_owner: *email == site.owner_email }
        }
        Some(_) => Who::WrongAddress,
        None => Who::Nobody,
    }
}

impl Who {
    pub fn is_owner(&self) -> bool {
        matches!(self, Self::Key | Self::Visitor { is_owner: true, .. })
    }

    pub fn email(&self) -> Option<&str> {
        if let Self::Visitor { email, .. } = self { Some(email) } else { None }
    }

    pub fn visitor(&self) -> Result<&str> {
        self.email().ok_or_else(sign_in_required)
    }

    pub fn require_identity(&self) -> Result {
        if *self == Self::Key { Ok(()) } else { self.visitor().map(drop) }
    }

    pub fn may_save(&self, savers: &Savers) -> Result {
        if self.is_owner() || savers.admit(self.visitor()?) {
            return Ok(());
        }
        Err(Error::refused(403, "not_allowed_to_save", "this account may not save on this site"))
    }

    /// For the state and for Shared names, which an install may open to everyone.
    pub fn may_save_in_public(&self, site: &Site, savers: &Savers) -> Result {
        if site.settings.write_auth_off { Ok(()) } else { self.may_save(savers) }
    }

    pub fn may_read_list(&self, rules: Rules) -> Result {
        match rules.kind {
            Kind::Mine if self.is_owner() => Err(personal_data()),
            Kind::Mine => Err(not_found()),
            Kind::Content => Err(wrong_kind("Page info is one document; read it from /data")),
            _ if rules.is_private() && !self.is_owner() => Err(not_found()),
            _ => Ok(()),
        }
    }

    pub fn may_add(&self, site: &Site, savers: &Savers, rules: Rules) -> Result {
        match (rules.kind, self) {
            (Kind::Shared, _) => self.may_save_in_public(site, savers).and_then(|()| require_declared(site)),
            (_, Self::Key) if rules.is_private() => {
                Err(Error::refused(403, "private_visitor_only", "only a signed-in visitor adds to a private list"))
            }
            (_, Self::WrongAddress) if rules.is_private() => {
                Err(Error::refused(403, "private_needs_own_domain", "send this from the site's own address"))
            }
            (Kind::Entries | Kind::Board, _) => self.may_save(savers),
            (Kind::Mine, Self::Key) => Err(personal_data()),
            _ => self.require_identity().and(Err(wrong_kind("this name is not a list; PUT its document"))),
        }
    }

    /// Whether the caller may change or remove an item through `/data`. A withdrawal needs no more than this.
    pub fn may_touch(&self, rules: Rules, sender: Option<&str>) -> Result {
        let is_own = sender.is_some() && sender == self.email();
        if rules.kind == Kind::Board || (rules.kind == Kind::Entries && is_own) { Ok(()) } else { Err(not_found()) }
    }

    pub fn may_write_page_info(&self) -> Result {
        if self.is_owner() {
            Ok(())
        } else {
            Err(Error::refused(403, "owner_only", "only the owner changes Page info"))
        }
    }

    /// Whose Personal record the caller reaches.
    pub fn person(&self, site: &Site, rules: Rules) -> Result<&str> {
        self.require_identity()?;
        match rules.kind {
            Kind::Mine => self.email().ok_or_else(personal_data),
            Kind::Shared => require_declared(site).and(Err(wrong_kind("this name is a Shared list; POST an item"))),
            _ => Err(wrong_kind("this name is not Personal")),
        }
    }
}

fn require_declared(site: &Site) -> Result {
    if site.settings.declare_first {
        let reason = format!("declare this name first: PUT /v1/sites/{}/data/<name>/kind", site.name);
        return Err(Error::refused(409, "declare_first", reason));
    }
    Ok(())
}
