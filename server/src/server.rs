//! Starts and stops the listeners and the background work.

use std::fmt::Write;
use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::serve::ListenerExt;
use bythebook_spec::Builtin;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::home::Home;
use crate::keys::Keys;
use crate::platform::{Caller, Platform, Scheduler};
use crate::simple_db::SimpleDb;
use crate::simple_env::SimpleEnv;
use crate::store::Store;
use crate::web::{self, Mounted};
use crate::{blobs, control};

/// How long a stop waits for the requests that are under way.
const DRAIN_TIME: Duration = Duration::from_secs(10);

/// The default keeps nothing, and takes any free ports.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Config {
    /// The first of the consecutive ports, or 0.
    pub port: u16,
    /// Loopback where it is not given.
    pub address: Option<IpAddr>,
    /// The folder for the embedded engine's file, the uploaded files and the key.
    pub data: Option<PathBuf>,
    /// Replaces the embedded engine.
    pub dynamodb_endpoint: Option<String>,
    /// The secret key. It takes the place of any key file.
    pub key: Option<String>,
    /// Where to keep the key, in place of the data folder. The file is made when it is missing.
    pub key_file: Option<PathBuf>,
}

pub struct Server {
    platform: Arc<Platform>,
    services: Vec<(&'static str, String)>,
    control_url: String,
    blob_url: String,
    /// The first service's name, and a path that any person may call on it.
    demo: (&'static str, &'static str),
    stopping: CancellationToken,
    tasks: TaskTracker,
    _home: Home,
}

impl Server {
    /// Returns once every listener accepts connections.
    pub async fn start(config: Config) -> Result<Self> {
        let home = Home::open(config.data.as_deref())?;
        let keys = Keys::new(&home.secret(&config)?);
        let store = match &config.dynamodb_endpoint {
            Some(url) => Store::at_endpoint(url)?,
            None => Store::embedded(home.database().as_deref())?,
        };
        store.prepare(&keys.fingerprint()).await?;

        let mut ports = Ports { address: config.address.unwrap_or(Ipv4Addr::LOCALHOST.into()), next: config.port };
        let mut service_listeners = Vec::new();
        for _ in Builtin::ALL {
            service_listeners.push(ports.listen().await?);
        }
        let (control_listener, control_url) = ports.listen().await?;
        let (blob_listener, blob_url) = ports.listen().await?;
        let (blobs, blob_host) = blobs::embedded(&home.files(), &blob_url, &keys)?;
        let contracts: Vec<_> = Builtin::ALL.iter().map(|builtin| builtin.contract()).collect();
        let platform = Arc::new(Platform::new(store, keys, &contracts)?);
        let mounted: [Mounted; 2] = [
            web::mount(&platform, &contracts, |contract| SimpleDb::new(&platform, blobs, contract))?,
            web::mount(&platform, &contracts, |contract| SimpleEnv::new(&platform, contract))?,
        ];
        let scheduler = Arc::new(Scheduler::new(
            &platform,
            mounted.iter().map(|service| (service.name, Arc::clone(&service.worker))),
        ));

        let mut server = Self {
            platform: Arc::clone(&platform),
            services: Vec::new(),
            control_url,
            blob_url,
            demo: (mounted[0].name, mounted[0].demo_path),
            stopping: CancellationToken::new(),
            tasks: TaskTracker::new(),
            _home: home,
        };
        for (service, (listener, url)) in mounted.into_iter().zip(service_listeners) {
            server.serve(listener, service.router);
            server.services.push((service.name, url));
        }
        server.serve(blob_listener, blob_host);
        server.serve(control_listener, control::router(&platform, &scheduler));
        server.tasks.spawn(server.stopping.clone().run_until_cancelled_owned(scheduler.run()));
        Ok(server)
    }

    /// The name and URL of each service, of the control API and of the storage host.
    pub fn addresses(&self) -> Vec<(&str, String)> {
        self.services
            .iter()
            .cloned()
            .chain([("control API", self.control_url.clone()), ("storage host", self.blob_url.clone())])
            .collect()
    }

    /// The text of a target file. It holds the control token.
    pub fn target_file(&self) -> String {
        let mut text = String::from("[services]\n");
        for (name, url) in &self.services {
            let _ = writeln!(text, "{name} = \"{url}\"");
        }
        text + &format!(
            "\n[control]\nurl = \"{}\"\ntoken = \"{}\"\n",
            self.control_url,
            self.platform.keys.control_token()
        )
    }

    /// Makes a user, and returns a curl command that calls the first service as them.
    pub async fn demo_command(&self) -> Result<String> {
        let account = self.platform.create_account().await?;
        let (service, path) = self.demo;
        let token = self.platform.keys.token(service, Some(&Caller::person(&account, None)));
        Ok(format!("curl -X POST {}{path} -H 'Authorization: Bearer {token}'", self.services[0].1))
    }

    /// Lets running requests finish, and then closes the listeners.
    pub async fn stop(self) {
        self.stopping.cancel();
        self.tasks.close();
        let _ = tokio::time::timeout(DRAIN_TIME, self.tasks.wait()).await;
    }

    fn serve(&self, listener: TcpListener, router: Router) {
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        self.tasks.spawn(
            axum::serve(listener, router).with_graceful_shutdown(self.stopping.clone().cancelled_owned()).into_future(),
        );
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopping.cancel();
    }
}

struct Ports {
    address: IpAddr,
    /// 0 for any.
    next: u16,
}

impl Ports {
    async fn listen(&mut self) -> Result<(TcpListener, String)> {
        let listener = TcpListener::bind((self.address, self.next))
            .await
            .with_context(|| format!("cannot listen on port {}", self.next))?;
        if self.next != 0 {
            self.next = self.next.saturating_add(1);
        }
        let mut reachable = listener.local_addr()?;
        if reachable.ip().is_unspecified() {
            reachable.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        Ok((listener, format!("http://{reachable}")))
    }
}
