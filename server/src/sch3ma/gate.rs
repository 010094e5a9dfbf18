//! Opens the project that a request names, and finds out who calls.

use std::ops::Deref;
use std::sync::Arc;

use super::Sch3ma;
use super::access::Actor;
use super::collection::Collection;
use super::dialect::Request;
use super::identity::{Session, Visitor};
use super::ids::is_name;
use super::project::{ApiKey, KeyKind, Project};
use super::receipts::Claim;
use super::reply::{forbidden, needs_secret_key, unauthenticated};
use super::storage::{Context, data_partition};
use crate::error::{Error, Result};
use crate::store::Key;
use crate::web::Object;

/// What a route asks of its callers.
#[derive(Clone, Copy, PartialEq)]
pub enum Needs {
    /// The link is the credential.
    NoKey,
    AnyKey,
    /// The publishable key, from a listed origin.
    Page,
    Secret,
}

/// A request that has passed the checks which all routes share.
pub struct Call<'a> {
    context: Context<'a>,
    pub request: &'a Request,
    pub actor: Actor,
    pub visitor: Option<Visitor>,
    /// Its idempotency key.
    pub claim: Option<Claim>,
    body: Option<Object>,
}

pub fn origin_not_allowed() -> Error {
    Error::refused(403, "origin_not_allowed", "this key may not be used from this origin")
}

impl Sch3ma {
    /// A read is never told that its key is wrong, so that it learns nothing of what exists.
    pub(super) async fn admit<'a>(
        &'a self,
        request: &'a Request,
        needs: Needs,
        parameters: &[&str],
    ) -> Result<Call<'a>> {
        let (id, collection) = (request.parameter("project"), request.parameter("collection"));
        let api_key = request.key().map(|text| ApiKey::key(id, text));
        let session = request.session_token().map(|token| Key::new(data_partition(id), Session::name(token)));
        let definition = is_name(collection).then(|| Project::collection_key(id, collection));
        let also = Vec::from_iter([&api_key, &session, &definition].into_iter().flatten().cloned());
        // A link is followed with a GET, and is used up by it.
        let only_reads = !request.is_write() && needs != Needs::NoKey;
        let context = if only_reads { self.open_to_read(id, &also).await? } else { self.open(id, &also).await? };
        let mut call = Call { context, request, actor: Actor::SignedOut, visitor: None, claim: None, body: None };
        if needs == Needs::NoKey {
            // A mail program may add parameters of its own to a link.
            return Ok(call);
        }
        let unless_read = |error| if request.is_write() { error } else { Error::NotFound };
        let api_key = api_key.map(|key| call.prefetched.get::<ApiKey>(&key)).transpose()?.flatten();
        let unknown =
            || unless_read(Error::refused(401, "invalid_key", "send a key of this project as a bearer token"));
        let api_key = api_key.ok_or_else(unknown)?.value;
        let is_secret = api_key.kind == KeyKind::Secret;
        let is_origin_allowed = match request.origin() {
            Some(origin) => !is_secret && call.project.origins.iter().any(|listed| listed == origin),
            None => needs != Needs::Page || is_secret,
        };
        match needs {
            _ if !is_origin_allowed => return Err(origin_not_allowed()),
            Needs::Secret if !is_secret => return Err(unless_read(needs_secret_key())),
            Needs::Page if is_secret => return Err(forbidden("this needs the publishable key")),
            _ => {}
        }
        request.allow_only(parameters)?;
        call.body = request.object()?;
        if is_secret {
            call.actor = Actor::Secret;
        } else if let Some(session) = session {
            call.visitor = call.visitor_of(&session).await?;
            call.actor = call.visitor.as_ref().map_or(Actor::SignedOut, |visitor| visitor.actor(&call.project));
        }
        call.claim = call.claim_for(call.actor.identity().unwrap_or(&api_key.id)).await?;
        Ok(call)
    }
}

impl Call<'_> {
    pub fn body(&self) -> Result<&Object> {
        self.body.as_ref().ok_or_else(|| Error::bad_request("the body must be a JSON object"))
    }

    /// The body of a route that takes these keys and no others.
    pub fn body_of(&self, keys: &[&str]) -> Result<&Object> {
        self.body().and_then(|body| body.allow_only(keys).map(|()| body))
    }

    /// The collection that the path names, if the caller may know of it.
    pub async fn collection_to_read(&self) -> Result<Arc<Collection>> {
        let collection = self.collection(self.request.parameter("collection")).await?;
        self.actor.require_known(&collection).and_then(|()| self.require_whole(&collection)).map(|()| collection)
    }

    pub fn require_visitor(&self) -> Result<&Visitor> {
        self.visitor.as_ref().ok_or_else(unauthenticated)
    }
}

impl<'a> Deref for Call<'a> {
    type Target = Context<'a>;

    fn deref(&self) -> &Context<'a> {
        &self.context
    }
}
