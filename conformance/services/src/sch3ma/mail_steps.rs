//! Steps that take a sign-in link from the mailbox, and follow it.

use bythebook_engine::contract::{Expected, Result, Stop};
use bythebook_engine::scenario::Steps;
use bythebook_engine::wire::Call;
use bythebook_engine::wire::json::{items, text};
use reqwest::Url;
use serde_json::{Value, json};

use super::project_steps::project;
use super::{Sch3ma, World};

pub fn register(steps: &mut Steps<Sch3ma>) {
    steps.given_or_then(r"a link has reached (\S+)", link_has_reached);
    steps.given(r"(.+) has (asked for|followed) a link to (\S+)", has_asked);
    steps.given("the link is for (sign-in|activation)", link_is_for);
    steps.when("the link is followed", is_followed);
    steps.then(r#"the answer leads to "(.+)" with a code"#, leads_to);
}

/// Waits for a new mail to the address, and stores it as `${mail}`, with the `token` of its link.
async fn link_has_reached(world: &mut World, email: String) -> Result {
    let (email, path) = (world.render(&email).await?, format!("projects/{}/mailbox", project(world)?));
    let (taken, wait) = (world.state.mails_taken.get(&email).copied().unwrap_or(0), world.session.read_wait());
    let next_mail = async |world: &mut World| {
        let control = world.session.control.with("project_sign_in")?;
        let all = control.read(&path, Some(json!({"email": email})), "messages", Value::is_array).await?;
        let request = world.exchanges.history.last().map(AsRef::as_ref);
        let mut mail = items(&all).get(taken).cloned().unwrap_or_else(|| json!({}));
        let link = text(&mail["link"]);
        let token = parameter(link, "sch3ma_link").or_else(|| parameter(link, "token"));
        mail["token"] = token.ok_or_else(|| world.fail_on(request, format!("a link for {email}"), "none"))?.into();
        Ok(mail)
    };
    let mail = world.poll(wait, next_mail).await?;
    world.state.mails_taken.insert(email, taken + 1);
    world.variables.values.insert("mail".into(), mail);
    Ok(())
}

async fn has_asked(world: &mut World, caller: String, verb: String, email: String) -> Result {
    let body = json!({"email": world.render(&email).await?});
    world.must(Call::new(world.caller(&caller)?, "auth/link").with(&body)).await?;
    link_has_reached(world, email).await.map_err(Stop::in_set_up)?;
    if verb == "followed" {
        is_followed(world).await?;
        leads_to(world, String::new()).await.map_err(Stop::in_set_up)?;
    }
    Ok(())
}

/// Nothing says which kind of link an address gets, so the other kind skips the scenario.
async fn link_is_for(world: &mut World, kind: String) -> Result {
    let is_of_the_kind = world.required("mail.kind").await? == kind.replace('-', "_");
    if is_of_the_kind { Ok(()) } else { Err(Stop::unchecked(format!("the target sent no link for {kind}"))) }
}

async fn is_followed(world: &mut World) -> Result {
    let mut call = Call::new(world.caller("nobody")?, "auth/verify");
    call.set_query("token", world.render("${mail.token}").await?);
    let exchange = world.send(call).await?;
    world.exchanges.set_last(&exchange);
    Ok(())
}

/// Stores the code as `${code}`.
async fn leads_to(world: &mut World, page: String) -> Result {
    let (last, page) = (world.exchanges.last()?, world.render_quoted(&page).await?);
    world.evidence.assert(&last, &Expected::parse("3xx")?)?;
    let location = last.answer.header("location").filter(|location| location.starts_with(&page));
    let code = location.and_then(|location| parameter(location, "sch3ma_code"));
    let code = code.ok_or_else(|| world.fail(&last, format!("a redirect to {page}#sch3ma_code=...")))?;
    world.variables.values.insert("code".into(), code.into());
    Ok(())
}

/// A value in a link's fragment, or else in its query.
fn parameter(link: &str, name: &str) -> Option<String> {
    let url = Url::parse(link).ok()?;
    let pairs =
        [url.fragment(), url.query()].into_iter().flatten().flat_map(|part| form_urlencoded::parse(part.as_bytes()));
    pairs.filter(|(key, _)| key == name).map(|(_, value)| value.into_owned()).next()
}
