//! The built-in services: what each adds in Rust to its README, its overlay and its features.

mod explore;
mod pilely;
mod platform;
mod sch3ma;
mod simple_host;

use bythebook_engine::scenario::suite;
use bythebook_engine::target::Permissions;
use bythebook_engine::{BuiltIn, Error, Target, pattern, with_session};

use self::pilely::{SimpleDb, SimpleEnv};
use self::platform::{Controlled, Needs};
use self::sch3ma::Sch3ma;
use self::simple_host::SimpleHost;

macro_rules! built_ins {
    ($($service:ty),*) => {
        pub static BUILT_INS: [BuiltIn; [$(<$service>::NAME),*].len()] = [$(built_in::<$service>()),*];

        fn needs_of_built_ins() -> Vec<Needs<'static>> {
            vec![$(Needs::of::<$service>()),*]
        }
    };
}

// The only list of built-in services.
built_ins!(SimpleDb, SimpleEnv, SimpleHost, Sch3ma);

const fn built_in<S: Controlled + Default>() -> BuiltIn {
    BuiltIn {
        name: S::NAME,
        features: |name| bythebook_features::files(name).collect(),
        capabilities: S::CAPABILITIES,
        suite: |service| suite(service, S::default()),
    }
}

/// Tests the control API alone. Returns each probe's name, and its fault if it has one.
pub async fn doctor(target: &Target, interrupt: impl Future<Output = ()>) -> Result<platform::Findings, Error> {
    let examine = async |session: std::rc::Rc<bythebook_engine::target::Session>| {
        if session.target.control.is_none() {
            return Err(Error::Input("the target file has no [control] to examine".into()));
        }
        let known = needs_of_built_ins();
        let needs = session.target.services.keys().map(|service| {
            let built_in = known.iter().find(|known| known.service == service).copied();
            built_in.unwrap_or(Needs { service, apps: false, credentials: true })
        });
        let services: Vec<_> = needs.collect();
        Ok(platform::examine(&session.control, &services, true).await)
    };
    Ok(with_session(target, Permissions::default(), interrupt, examine).await?.0)
}
