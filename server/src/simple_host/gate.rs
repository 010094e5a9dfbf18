//! Finds the site that a request names, and opens it to those whom `access` admits.

use std::ops::{Deref, DerefMut};

use super::SimpleHost;
use super::access::{self, AuthRequirement, RequestIdentity, Who};
use super::dialect::Request;
use super::json::Operations;
use super::site::Site;
use super::storage::{Name, SiteTransaction};
use crate::error::{Error, Result};
use crate::raw_json::RawJson;

/// A site's transaction, with the request that it serves and the caller whom `access` has admitted.
pub struct SiteContext<'a> {
    pub who: Who,
    pub request: &'a Request,
    pub transaction: SiteTransaction<'a>,
}

impl SimpleHost {
    /// For a write, it also waits for this process's earlier writes to the site.
    pub(super) async fn open<'a>(&'a self, request: &'a Request, auth: AuthRequirement) -> Result<SiteContext<'a>> {
        let site = request.parameter("site").unwrap_or_default();
        let transaction = if request.is_write() { self.begin_write(site).await } else { self.begin_read(site).await };
        SiteContext::new(transaction?, request, auth)
    }

    /// Also reads the name that the path gives.
    pub(super) async fn open_name<'a>(
        &'a self,
        request: &'a Request,
        auth: AuthRequirement,
    ) -> Result<(SiteContext<'a>, Name)> {
        let context = self.open(request, auth).await?;
        let name = context.name(request.parameter("name").unwrap_or_default()).await?;
        Ok((context, name))
    }
}

impl<'a> SiteContext<'a> {
    pub fn new(mut transaction: SiteTransaction<'a>, request: &'a Request, auth: AuthRequirement) -> Result<Self> {
        if request.parameter("handle").is_some_and(|handle| handle != transaction.site.handle) {
            return Err(Error::NotFound);
        }
        let identity = request_identity(&transaction.site, request, transaction.now_ms);
        let who = access::admit(&transaction.site, &identity, auth)?;
        transaction.author = who.email().or(who.is_owner().then_some(&transaction.site.owner_email)).map(str::to_owned);
        Ok(Self { who, request, transaction })
    }

    /// The document after the request's operations.
    pub async fn patched(&self, document: RawJson) -> Result<RawJson> {
        let (bytes, body) = (document.get().len() + self.request.bytes()?.len(), self.request.options()?);
        self.host.platform.compute(self.site.owner, bytes, move || Operations::of(&body)?.apply(document)).await
    }
}

fn request_identity<'a>(site: &Site, request: &'a Request, now_ms: u64) -> RequestIdentity<'a> {
    RequestIdentity {
        key_of: request.key_of,
        session: request.session.as_ref().filter(|session| session.is_live(now_ms)),
        address: site.address(request.host()),
        is_from_foreign_page: request.page().is_some_and(|page| !site.has_page(page, request.host())),
        has_csrf_header: request.has_csrf_header(),
        is_write: request.is_write(),
    }
}

impl<'a> Deref for SiteContext<'a> {
    type Target = SiteTransaction<'a>;

    fn deref(&self) -> &SiteTransaction<'a> {
        &self.transaction
    }
}

impl DerefMut for SiteContext<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.transaction
    }
}
