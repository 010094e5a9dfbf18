//! `bythebook check`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result};
use bythebook_conformance::{Manual, Options, Report, Target};
use bythebook_server::{Config, Server};
use bythebook_spec::Overlay;

use crate::files;

#[derive(clap::Args)]
pub struct Args {
    /// The target file of the implementation to check [default: the reference server, in memory]
    #[arg(long, value_name = "FILE")]
    target: Option<PathBuf>,
    /// A README or spec.json to use in place of the built-in spec of the service that it describes
    #[arg(long, value_name = "FILE")]
    spec: Vec<PathBuf>,
    /// Check only this service [default: those of --spec, else all that the target names]
    #[arg(long, value_name = "NAME")]
    service: Vec<String>,
    /// Run only the scenarios with this id or below it, or those that cover this obligation
    #[arg(long, value_name = "ID")]
    only: Vec<String>,
    /// Exit 1 if anything is skipped or has no scenario
    #[arg(long)]
    strict: bool,
    /// Exit 1 if the target lacks this capability
    #[arg(long, value_name = "CAPABILITY")]
    require: Vec<String>,
    /// Start no scenario after the first failure
    #[arg(long)]
    fail_fast: bool,
    /// Also run the scenarios that take real minutes or gigabytes
    #[arg(long)]
    slow: bool,
    /// How many scenarios run at once [default: 16]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// A folder of your own feature files; one replaces a built-in file of the same name
    #[arg(long, value_name = "DIR")]
    features: Vec<PathBuf>,
    /// An overlay to use in place of the built-in one
    #[arg(long, value_name = "FILE")]
    overlay: Option<PathBuf>,
    /// Print the selected scenarios, and run none
    #[arg(long)]
    list: bool,
}

pub async fn run(args: Args) -> Result<bool> {
    let options = args.options()?;
    let target = args.target.as_deref().map(Target::read).transpose()?;
    if args.list {
        let scenarios = bythebook_conformance::list(target.as_ref(), &options)?;
        files::print(&scenarios.iter().map(|(id, title)| format!("{id}\t{title}\n")).collect::<String>())?;
        return Ok(true);
    }
    let report = match target {
        Some(target) => bythebook_conformance::check(&target, &options).await?,
        None => check_reference_server(&options).await?,
    };
    for warning in report.warnings() {
        eprintln!("warning: {warning}");
    }
    files::print(&report.to_string())?;
    Ok(report.is_success())
}

async fn check_reference_server(options: &Options) -> Result<Report> {
    let server = Server::start(Config::default()).await.context("cannot start the reference server")?;
    let target = Target::parse(&server.target_file())?;
    let report = tokio::select! {
        report = bythebook_conformance::check(&target, options) => report.map_err(Into::into),
        () = crate::serve::stop_signal()? => Err(anyhow::anyhow!("interrupted")),
    };
    server.stop().await;
    report
}

impl Args {
    fn options(&self) -> Result<Options> {
        let mut options = Options::default();
        for path in &self.spec {
            options.manuals.push(Manual::new(files::read_spec(path)?, path.display().to_string()));
        }
        if let Some(path) = &self.overlay {
            options.overlay = Some(
                Overlay::from_json(&files::read_text(path)?)
                    .with_context(|| format!("{} is not an overlay", path.display()))?,
            );
        }
        options.services.clone_from(&self.service);
        options.feature_folders.clone_from(&self.features);
        options.only.clone_from(&self.only);
        options.required.clone_from(&self.require);
        options.strict = self.strict;
        options.fail_fast = self.fail_fast;
        options.slow = self.slow;
        options.jobs = self.jobs.map(NonZeroUsize::get);
        options.command = self.command()?;
        Ok(options)
    }

    /// The options that decide what a scenario does, as a shell would take them.
    fn command(&self) -> Result<String> {
        let mut words = vec!["bythebook".to_owned(), "check".to_owned()];
        let paths = [
            ("--target", self.target.as_slice()),
            ("--spec", &self.spec),
            ("--features", &self.features),
            ("--overlay", self.overlay.as_slice()),
        ];
        for (flag, paths) in paths {
            words.extend(paths.iter().flat_map(|path| [flag.to_owned(), path.display().to_string()]));
        }
        words.extend(self.service.iter().flat_map(|name| ["--service".to_owned(), name.clone()]));
        words.extend(self.slow.then(|| "--slow".to_owned()));
        Ok(shlex::try_join(words.iter().map(String::as_str))?)
    }
}
