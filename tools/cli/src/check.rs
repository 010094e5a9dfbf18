//! `bythebook check`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use bythebook_conformance::{Format, Manual, Options, Target};

use crate::{files, reference, signal};

#[derive(clap::Args)]
pub struct Args {
    /// The target file of the implementation to check [default: the reference server, in memory]
    #[arg(long, value_name = "FILE", conflicts_with = "dynamodb_container")]
    target: Option<PathBuf>,
    #[command(flatten)]
    container: reference::ContainerArg,
    /// A README or spec.json to use in place of the built-in spec of the service that it describes
    #[arg(long, value_name = "FILE")]
    spec: Vec<PathBuf>,
    /// Check only this service [default: those of --spec, else all that the target names]
    #[arg(long, value_name = "NAME")]
    service: Vec<String>,
    /// Run only the scenarios with this id or below it, or those that cover this obligation
    #[arg(long, value_name = "ID")]
    only: Vec<String>,
    /// Run only the scenarios that match this tag expression, such as "@mine and not @slow"
    #[arg(long, value_name = "EXPRESSION")]
    tags: Option<String>,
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
    /// Leave each scenario's data on the target, for debugging
    #[arg(long)]
    keep: bool,
    /// Failures that do not fail the run; an entry that passes, or matches nothing, does
    #[arg(long, value_name = "FILE")]
    known_failures: Option<PathBuf>,
    /// Write this run's failures as a known-failures file
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    write_known_failures: Option<PathBuf>,
    /// Write a JUnit XML report
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    junit: Option<PathBuf>,
    /// Write a JSON report
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    json: Option<PathBuf>,
    /// Write a Markdown report, for a job summary
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    markdown: Option<PathBuf>,
    /// Write a self-contained HTML report
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    html: Option<PathBuf>,
}

pub async fn run(args: Args) -> Result<bool> {
    let options = args.options()?;
    let target = args.target.as_deref().map(Target::read).transpose()?;
    if args.list {
        let scenarios = bythebook_conformance::list(target.as_ref(), &options)?;
        files::print(&scenarios.iter().map(|(id, title)| format!("{id}\t{title}\n")).collect::<String>())?;
        return Ok(true);
    }
    // Minutes of checking should not end in a report that cannot be written.
    for (path, _) in args.reports() {
        files::require_apart(path, args.spec.iter().chain(&args.target).chain(&args.overlay))?;
        files::make_folder_for(path)?;
    }
    let check =
        async |target: &Target| Ok(bythebook_conformance::check(target, &options, signal::stop_request()?).await?);
    let report = match &target {
        Some(target) => check(target).await?,
        None => reference::with_server(&args.container, check).await?,
    };
    for warning in report.warnings() {
        eprintln!("warning: {warning}");
    }
    files::print(&report.to_string())?;
    for (path, format) in args.reports() {
        files::write(path, &report.render(format))?;
    }
    Ok(report.is_success())
}

impl Args {
    fn options(&self) -> Result<Options> {
        let mut options = Options::default();
        for path in &self.spec {
            options.manuals.push(Manual::new(files::read_spec(path)?, path.display().to_string()));
        }
        options.overlay = self.overlay.as_deref().map(files::read_overlay).transpose()?;
        options.services.clone_from(&self.service);
        options.feature_folders.clone_from(&self.features);
        options.only.clone_from(&self.only);
        options.required.clone_from(&self.require);
        options.tags.clone_from(&self.tags);
        options.known_failures = self.known_failures.as_deref().map(files::read_text).transpose()?;
        options.keep = self.keep;
        options.strict = self.strict;
        options.fail_fast = self.fail_fast;
        options.slow = self.slow;
        options.jobs = self.jobs.map(NonZeroUsize::get);
        options.command = self.command()?;
        Ok(options)
    }

    fn reports(&self) -> impl Iterator<Item = (&PathBuf, Format)> {
        let all = [
            (&self.junit, Format::Junit),
            (&self.json, Format::Json),
            (&self.markdown, Format::Markdown),
            (&self.html, Format::Html),
            (&self.write_known_failures, Format::KnownFailures),
        ];
        all.into_iter().filter_map(|(path, format)| Some((path.as_ref()?, format)))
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
