//! One target in front of two servers, which take its requests in turn.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bythebook_spec::Builtin;
use bythebook_test_support::Rig;

use crate::proxy::relay;
use crate::served::Served;

/// The text of a target file. The control API takes turns too.
pub async fn target_taking_turns(servers: &[Rig<Served>; 2]) -> String {
    let mut target = servers[0].server.scratch.read("target.toml");
    let urls = |rig: &Rig<Served>| {
        let services = Builtin::ALL.iter().map(|builtin| rig.url(builtin.name()));
        Vec::from_iter(services.chain([rig.admin().url.replace("/v1", "")]))
    };
    let turn = Arc::new(AtomicUsize::new(0));
    for (one, other) in urls(&servers[0]).into_iter().zip(urls(&servers[1])) {
        let (both, turn) = ([one.clone(), other], Arc::clone(&turn));
        let front = relay(&one, move |mut call| {
            call.upstream.clone_from(&both[turn.fetch_add(1, Ordering::Relaxed) % 2]);
            Box::pin(async move { call.forward().await })
        });
        target = target.replace(&format!("\"{one}\""), &format!("\"{}\"", front.await));
    }
    target
}
