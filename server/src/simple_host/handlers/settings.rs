//! Kinds, privacy, and who may save.

use std::collections::BTreeSet;

use axum::response::Response;

use super::data::figures;
use super::render::about;
use crate::error::{Error, Result};
use crate::simple_host::access::AuthRequirement;
use crate::simple_host::dialect::Request;
use crate::simple_host::gate::SiteContext;
use crate::simple_host::json::{Fields, object};
use crate::simple_host::kinds::{Declaration, Kind, Rules, Visibility};
use crate::simple_host::savers::{self, Savers};
use crate::simple_host::storage::{Action, Name};
use crate::simple_host::{SimpleHost, reply};
use crate::web::Object;

pub async fn list_names(host: &SimpleHost, request: &Request) -> Result<Response> {
    let context = host.open(request, AuthRequirement::Key).await?;
    let entry = |name: &Name| settings(name).into_iter().chain(figures(host, name)).collect::<Fields>();
    let (names, savers) = (context.names().await?, context.savers().await?);
    reply::ok(object! {"names": names.iter().map(entry).collect::<Vec<_>>(), "savers": savers})
}

/// The browser helper asks this before it uses a name.
pub async fn kind(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (_, name) = host.open_name(request, AuthRequirement::Anyone).await?;
    reply::ok(about(&name, Fields::new()))
}

pub async fn declare(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (context, name) = host.open_name(request, AuthRequirement::Key).await?;
    let body = request.options()?;
    body.allow_only(&["kind", "visibility", "one_per_person", "notify", "confirm_public"])?;
    let declaration = Declaration {
        kind: body.word("kind", "entries, content, mine or board")?.flatten(),
        visibility: body.word("visibility", "owner or public")?.flatten(),
        one_per_person: body.optional("one_per_person", "true or false")?,
        notify: body.word("notify", "daily, each or off")?.flatten(),
        confirm_public: body.flag("confirm_public")?,
    };
    change_rules(context, name, &declaration).await
}

pub async fn set_privacy(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (context, name) = host.open_name(request, AuthRequirement::Key).await?;
    let body = request.options()?;
    let is_private: bool = body.required("private", "true or false")?;
    let declaration = Declaration {
        kind: Some(Kind::Entries),
        visibility: Some(if is_private { Visibility::Owner } else { Visibility::Public }),
        confirm_public: body.flag("confirm_public")?,
        ..Declaration::default()
    };
    match (name.rules.kind, is_private) {
        (Kind::Shared | Kind::Board, false) => reply::ok(settings(&name)),
        (Kind::Shared | Kind::Entries, _) => change_rules(context, name, &declaration).await,
        _ => Err(reply::wrong_kind("only a Shared list or Submissions can be made private or public")),
    }
}

pub async fn set_savers(host: &SimpleHost, request: &Request) -> Result<Response> {
    let mut context = host.open(request, AuthRequirement::Key).await?;
    let body = request.options()?;
    body.allow_only(&["mode", "allow", "block"])?;
    let mode = body.required_word("mode", "anyone or listed")?;
    let savers = Savers { mode, allow: entries(&body, "allow")?, block: entries(&body, "block")? };
    context.save_savers(&savers).await?;
    reply::ok(savers)
}

pub async fn block(host: &SimpleHost, request: &Request) -> Result<Response> {
    let mut context = host.open(request, AuthRequirement::Key).await?;
    let body = request.options()?;
    let entry = match body.optional::<String>("email", "a string")? {
        Some(email) => savers::entry(&email)?,
        None => savers::mailbox_of(&sender(&context, &body).await?),
    };
    let mut savers = context.savers().await?;
    savers.block.insert(entry);
    context.save_savers(&savers).await?;
    reply::ok(savers)
}

async fn change_rules(mut context: SiteContext<'_>, mut name: Name, declaration: &Declaration) -> Result<Response> {
    let (old, old_scope) = (name.rules, name.scope());
    name.rules = old.declared(declaration, name.held(), context.site.settings.write_auth_off)?;
    match [old, name.rules].map(|rules| rules.kind == Kind::Content) {
        [false, true] if context.site.page_names >= context.host.limits.page_names => {
            return Err(Error::refused(409, "too_many_names", "this site has all the Page info names that it may"));
        }
        [false, true] => context.site.page_names += 1,
        [true, false] => {
            context.site.page_names = context.site.page_names.saturating_sub(1);
            context.replace(&mut name.document, &old_scope, Action::Clear, None)?;
        }
        _ => {}
    }
    if name.unreported > 0 && name.rules.notify != old.notify {
        context.plan_report(&mut name)?;
    }
    context.save(&mut name).await?;
    reply::ok(settings(&name).into_iter().chain(object! {"message": message(name.rules)}).collect::<Fields>())
}

fn settings(name: &Name) -> Fields {
    let Rules { kind, visibility, one_per_person, notify } = name.rules;
    let mut fields = about(name, object! {"private": name.rules.is_private() || kind == Kind::Mine});
    if kind == Kind::Entries {
        fields.extend(object! {"visibility": visibility, "one_per_person": one_per_person, "notify": notify});
    }
    fields
}

fn message(rules: Rules) -> &'static str {
    match rules.kind {
        Kind::Entries if rules.is_private() => "Signed-in visitors send entries, and only you read them all.",
        Kind::Entries | Kind::Shared => "Signed-in visitors send entries, and anyone reads them.",
        Kind::Content => "Only you write this, and anyone reads it.",
        Kind::Mine => "Each signed-in visitor has a record that only they read.",
        Kind::Board => "Signed-in visitors edit this list together, and anyone reads it.",
    }
}

fn entries(body: &Object, list: &str) -> Result<BTreeSet<String>> {
    let given: Option<Vec<String>> = body.optional(list, "an array of addresses and @domains")?;
    given.iter().flatten().map(|entry| savers::entry(entry)).collect()
}

/// The sender of the entry that the body names, which may be in Recently deleted.
async fn sender(context: &SiteContext<'_>, body: &Object) -> Result<String> {
    let name = context.name(&body.required::<String>("collection", "a name, unless `email` is given")?).await?;
    context.who.may_read_list(name.rules)?;
    let id = body.0.get("id").and_then(|id| id.parse::<u64>().or_else(|| id.parse::<String>()?.parse().ok()));
    let id = id.ok_or_else(|| Error::bad_request("`id` must be the id of an entry"))?;
    let item = context.live_or_trashed(&name, id).await?.ok_or_else(reply::not_found)?;
    item.sender.ok_or_else(|| Error::bad_request("no visitor sent this entry"))
}
