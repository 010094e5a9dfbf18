//! The four `~/access` routes.

use serde_json::json;

use super::SimpleEnv;
use super::access::Action;
use super::set::{Set, group_words};
use crate::error::Result;
use crate::pilely::{Purpose, Reply, Request};

/// A setting's name, and its place in a set.
type Setting = (&'static str, fn(&mut Set) -> &mut Option<String>);

const READ: Setting = ("read_group", |set| &mut set.read_group);
const WRITE: Setting = ("write_group", |set| &mut set.write_group);

pub async fn get_read_group(service: &SimpleEnv, request: &Request) -> Result<Reply> {
    get(service, request, READ).await
}

pub async fn get_write_group(service: &SimpleEnv, request: &Request) -> Result<Reply> {
    get(service, request, WRITE).await
}

pub async fn set_read_group(service: &SimpleEnv, request: &Request) -> Result<Reply> {
    set(service, request, READ).await
}

pub async fn set_write_group(service: &SimpleEnv, request: &Request) -> Result<Reply> {
    set(service, request, WRITE).await
}

async fn get(service: &SimpleEnv, request: &Request, (name, place): Setting) -> Result<Reply> {
    let group = place(&mut service.open(request, Action::Manage, Some(Purpose::Other)).await?.set.value).take();
    request.reply(json!({name: group}), || format!("# OK\n\n{name}: {}\n", group_words(group.as_ref())))
}

async fn set(service: &SimpleEnv, request: &Request, (name, place): Setting) -> Result<Reply> {
    let group: Option<String> = request.body.small_object()?.required("group", "a group id or null")?;
    let _lock = service.lock_set(request).await;
    let opened = service.open(request, Action::Manage, Some(Purpose::Other)).await?;
    if let Some(id) = &group {
        service.platform.require_own_group(&opened.account, "group", id).await?;
    }
    let mut set = opened.set.value.clone();
    place(&mut set).clone_from(&group);
    opened.store.commit(vec![opened.set.replace(&set)?]).await?;
    request.reply(json!({"id": set.id, name: group}), || set.card(None))
}
