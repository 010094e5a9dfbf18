//! Finds the site that a request names, and opens it to those whom `access` admits.

use std::ops::{Deref, DerefMut};

use super::SimpleHost;
use super::access::{self, Door, Knock, Who};
use super::dialect::Request;
use super::site::Site;
use super::storage::{Books, Name};
use crate::error::{Error, Result};

/// A site's books, open for one caller.
pub struct Visit<'a> {
    pub who: Who,
    pub request: &'a Request,
    pub books: Books<'a>,
}

impl SimpleHost {
    /// For a write, it also waits for this process's earlier writes to the site.
    pub(super) async fn visit<'a>(&'a self, request: &'a Request, door: Door) -> Result<Visit<'a>> {
        let site = request.parameter("site").unwrap_or_default();
        let books = if request.is_write() { self.books_to_write(site).await } else { self.books_to_read(site).await };
        Visit::new(books?, request, door)
    }

    /// Also reads the name that the path gives.
    pub(super) async fn visit_name<'a>(&'a self, request: &'a Request, door: Door) -> Result<(Visit<'a>, Name)> {
        let visit = self.visit(request, door).await?;
        let name = visit.name(request.parameter("name").unwrap_or_default()).await?;
        Ok((visit, name))
    }
}

impl<'a> Visit<'a> {
    pub fn new(mut books: Books<'a>, request: &'a Request, door: Door) -> Result<Self> {
        if request.parameter("handle").is_some_and(|handle| handle != books.site.handle) {
            return Err(Error::NotFound);
        }
        let who = access::admit(&books.site, &knock(&books.site, request), door)?;
        books.author = who.email().or(who.is_owner().then_some(&books.site.owner_email)).map(str::to_owned);
        Ok(Self { who, request, books })
    }
}

fn knock<'a>(site: &Site, request: &'a Request) -> Knock<'a> {
    let host = request.header("host").unwrap_or_default();
    let page = request.header("origin").or(request.header("referer"));
    Knock {
        key_of: request.key_of,
        session: request.session.as_ref(),
        address: site.address(host),
        is_from_foreign_page: page.is_some_and(|page| !site.has_page(page, host)),
        has_csrf_header: request.header("x-sh-csrf") == Some("1"),
        is_write: request.is_write(),
    }
}

impl<'a> Deref for Visit<'a> {
    type Target = Books<'a>;

    fn deref(&self) -> &Books<'a> {
        &self.books
    }
}

impl DerefMut for Visit<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.books
    }
}
