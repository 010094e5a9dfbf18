//! `get`, `set` and `patch`.

use std::sync::Arc;

use serde_json::json;

use super::SimpleEnv;
use super::access::Action;
use super::content::{Content, damaged};
use super::gate::Opened;
use super::object::Patch;
use super::set::Set;
use crate::error::{Error, Result, retry};
use crate::pilely::{Purpose, Reply, Request, markdown};
use crate::platform::Fault;
use crate::web::{Body, Object};

/// Writers in one process queue on a lock, so only other servers can use these up.
const PATCH_ATTEMPTS: u32 = 10;

pub async fn get(service: &SimpleEnv, request: &Request) -> Result<Reply> {
    let read = async || {
        let opened = service.open(request, Action::Read, Some(Purpose::Download)).await?;
        Ok((service.decrypt(&opened).await?, opened.set.value.id))
    };
    let (bytes, id) = match read().await {
        // A write replaced the chunks. Taking the lock keeps a stream of writes from doing so for ever.
        Err(Error::Conflict) => {
            let _lock = service.lock_set(request).await;
            read().await
        }
        outcome => outcome,
    }?;
    let text = String::from_utf8(bytes).map_err(|_| damaged())?;
    request.reply_with(|| Ok(text.clone()), || format!("# Env set {id}\n\n{}", markdown::json_block(&text)))
}

pub async fn set(service: &SimpleEnv, request: &Request) -> Result<Reply> {
    let key_count = parse(service, request, |object| Ok(object.0.len())).await?;
    let _lock = service.lock_set(request).await;
    let opened = service.open(request, Action::Write, Some(Purpose::Other)).await?;
    // Bytes that do not decrypt may be someone's only copy, so they are not overwritten.
    service.decrypt(&opened).await?;
    written(request, &service.replace(&opened, request.body.bytes()?, key_count).await?)
}

pub async fn patch(service: &SimpleEnv, request: &Request) -> Result<Reply> {
    let patch = Arc::new(parse(service, request, |object| Patch::of(&object)).await?);
    let _lock = service.lock_set(request).await;
    let attempt = || async {
        let opened = service.open(request, Action::Write, Some(Purpose::Other)).await?;
        let (stored, patch) = (service.decrypt(&opened).await?, Arc::clone(&patch));
        let size = stored.len() + request.body.bytes()?.len();
        let (bytes, key_count) =
            service.platform.compute(opened.account.id, size, move || patch.apply(&stored)).await?;
        if opened.account.fails(Fault::Contention) {
            // The fault simulates another writer, who changes the set between this attempt's read and its commit.
            opened.store.commit(vec![opened.set.replace(&opened.set)?]).await?;
        }
        service.replace(&opened, &bytes, key_count).await
    };
    match retry(PATCH_ATTEMPTS, attempt).await {
        Err(Error::Conflict) => {
            Err(Error::refused(409, "conflict", "The set kept changing, so nothing was written. Send the patch again."))
        }
        outcome => written(request, &outcome?),
    }
}

impl SimpleEnv {
    async fn decrypt(&self, opened: &Opened<'_>) -> Result<Vec<u8>> {
        let set = &opened.set;
        let sealed = match set.values.read(opened.store).await {
            Err(Error::Conflict)
                if opened.store.get::<Set>(&set.key).await?.is_some_and(|now| now.values == set.values) =>
            {
                Err(damaged())
            }
            outcome => outcome,
        };
        self.sealer.open(&Set::identity(set.owner, &set.id), sealed?).ok_or_else(damaged)
    }

    async fn replace(
        &self,
        Opened { store, account, set: old }: &Opened<'_>,
        bytes: &[u8],
        key_count: usize,
    ) -> Result<Set> {
        let sealed = self.sealer.seal(&Set::identity(old.owner, &old.id), bytes);
        let stored_bytes = sealed.len() as i64;
        let growth = stored_bytes - old.stored_bytes;
        let usage_change = self.platform.reserve(account, growth, growth).await?;
        let staged = Content::stage(store, account, &old.id, &sealed).await?;
        let set = Set {
            key_count,
            stored_bytes,
            updated_ms: account.now_ms().max(old.updated_ms),
            values: staged.content,
            ..old.value.clone()
        };
        let writes = [vec![old.replace(&set)?, usage_change], staged.claim].concat();
        let outcome = self.commit(account, &set.id, writes, &[&old.values]).await;
        if matches!(outcome, Err(Error::Conflict)) {
            // The next attempt stages its own chunks.
            self.commit(account, &set.id, Vec::new(), &[&set.values]).await?;
        }
        outcome.map(|()| set)
    }
}

async fn parse<T: Send + 'static>(service: &SimpleEnv, request: &Request, read: fn(Object) -> Result<T>) -> Result<T> {
    if let Body::TooLarge { limit } = request.body {
        return Err(Error::refused(413, "payload_too_large", format!("The body is larger than {limit} bytes.")));
    }
    let body = request.body.clone();
    service.platform.compute(&request.caller, body.bytes()?.len(), move || read(body.object()?)).await
}

fn written(request: &Request, set: &Set) -> Result<Reply> {
    request.reply(json!({"id": set.id, "key_count": set.key_count, "stored_bytes": set.stored_bytes, "updated_at": set.updated_ms}), || set.card(None))
}
