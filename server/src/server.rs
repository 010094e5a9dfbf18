//! Starts and stops the listeners and the background work.

use std::fmt::Write;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use bythebook_spec::Builtin;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::blobs::Blobs;
use crate::data_folder::DataFolder;
use crate::keys::Keys;
use crate::listener::{Listener, Ports};
use crate::pilely::PilelyPlatform;
use crate::platform::{Caller, Platform, Scheduler, Worker};
use crate::sch3ma::Sch3ma;
use crate::simple_db::SimpleDb;
use crate::simple_env::SimpleEnv;
use crate::simple_host::{Folders, ServedSite, SimpleHost};
use crate::store::Store;
use crate::web::{self, Mounted, Service};
use crate::{Config, control};

/// How long a stop waits for the requests that are under way.
const DRAIN_TIME: Duration = Duration::from_secs(10);

// How far each port is from the first. A new service takes the next free one, so that none ever moves.
const SERVICE_PORTS: [u16; 4] = [0, 1, 4, 5];
const CONTROL_PORT: u16 = 2;
const BLOB_PORT: u16 = 3;

pub struct Server {
    platform: Arc<Platform>,
    services: Vec<(&'static str, String)>,
    folders: Arc<Folders>,
    control_url: String,
    blob_url: Option<String>,
    stopping: CancellationToken,
    tasks: TaskTracker,
    _folder: DataFolder,
}

impl Server {
    /// Returns once every listener accepts connections.
    pub async fn start(config: Config) -> Result<Self> {
        let folder = DataFolder::open(&config)?;
        let keys = Keys::new(&folder.secret(&config)?);
        let store = Store::open(&config, folder.database().as_deref()).await?;
        store.stamp(&keys.fingerprint()).await?;

        let ports = Ports::new(config.address.unwrap_or(Ipv4Addr::LOCALHOST.into()), config.port);
        let control_listener = ports.listen(CONTROL_PORT).await?;
        let (blobs, blob_host) = match &config.s3 {
            Some(s3) => (Blobs::in_bucket(s3).await?, None),
            None => {
                let listener = ports.listen(BLOB_PORT).await?;
                let (blobs, router) = Blobs::embedded(&folder.files(&config), &listener.url, ports.address, &keys)?;
                (blobs, Some((listener, router)))
            }
        };
        let contracts: Vec<_> = Builtin::ALL.iter().map(|builtin| builtin.contract()).collect();
        let platform = Arc::new(Platform::new(store, keys));
        let pilely = Arc::new(PilelyPlatform::new(&platform, &contracts)?);
        let folders = Folders::open(&platform, &config, folder.files(&config)).await?;
        let mounted: [Mounted; SERVICE_PORTS.len()] = [
            web::mount(&platform, &contracts, |contract| SimpleDb::new(&pilely, blobs, contract))?,
            web::mount(&platform, &contracts, |contract| SimpleEnv::new(&pilely, contract))?,
            folders.add_pages(web::mount(&platform, &contracts, |contract| {
                SimpleHost::new(&platform, &config, contract)
            })?),
            web::mount(&platform, &contracts, |contract| Sch3ma::new(&platform, contract))?,
        ];
        let workers = mounted.iter().map(|service| (service.name, Arc::clone(&service.worker)));
        let workers = workers.chain([(PilelyPlatform::WORKER, Arc::clone(&pilely) as Arc<dyn Worker>)]);
        let scheduler = Arc::new(Scheduler::new(&platform, workers));

        let mut server = Self {
            platform: Arc::clone(&platform),
            services: Vec::new(),
            folders,
            control_url: control_listener.url.clone(),
            blob_url: blob_host.as_ref().map(|(listener, _)| listener.url.clone()),
            stopping: CancellationToken::new(),
            tasks: TaskTracker::new(),
            _folder: folder,
        };
        let control = control::router(&platform, &scheduler, &[pilely], &mounted);
        for (service, offset) in mounted.into_iter().zip(SERVICE_PORTS) {
            let listener = ports.listen(offset).await?;
            server.services.push((service.name, listener.url.clone()));
            server.serve(listener, service.router);
        }
        if let Some((listener, router)) = blob_host {
            server.serve(listener, router);
        }
        server.serve(control_listener, control);
        server.tasks.spawn(server.stopping.clone().run_until_cancelled_owned(scheduler.run()));
        server.tasks.spawn(server.stopping.clone().run_until_cancelled_owned(platform.store.clone().reclaim_space()));
        Ok(server)
    }

    /// The name and URL of each service, of the control API and of the embedded storage host.
    pub fn addresses(&self) -> Vec<(&str, String)> {
        self.services
            .iter()
            .cloned()
            .chain([("control API", self.control_url.clone())])
            .chain(self.blob_url.clone().map(|url| ("storage host", url)))
            .collect()
    }

    /// Each site that is served from a folder, with the URL of its pages.
    pub fn sites(&self) -> Vec<(&ServedSite, String)> {
        let service = self.services.iter().find(|(name, _)| *name == SimpleHost::NAME);
        let port = service.and_then(|(_, url)| url.rsplit(':').next()).unwrap_or_default();
        self.folders.sites.iter().map(|site| (site, format!("http://{}:{port}", site.host))).collect()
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
        let (service, path) = (SimpleDb::NAME, SimpleDb::DEMO_PATH);
        let token = self.platform.keys.token(service, Some(&Caller::person(&account, None)));
        Ok(format!("curl -X POST {}{path} -H 'Authorization: Bearer {token}'", self.services[0].1))
    }

    /// Lets running requests finish, and then closes the listeners.
    pub async fn stop(self) {
        self.stopping.cancel();
        self.tasks.close();
        let _ = tokio::time::timeout(DRAIN_TIME, self.tasks.wait()).await;
    }

    fn serve(&self, listener: Listener, router: Router) {
        self.tasks.spawn(listener.serve(router, self.stopping.clone()));
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopping.cancel();
    }
}
