//! The `bythebook` command.

mod annotation;
mod check;
#[cfg(feature = "server")]
mod container;
mod doctor;
mod explore;
mod files;
#[cfg(feature = "server")]
mod health;
mod init;
mod reference;
#[cfg(feature = "server")]
mod serve;
mod signal;
mod spec;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Tells whether a running HTTP service does what its README says.
///
/// Exit status: 0 conforms or no difference, 1 does not conform or differs, 2 could not run.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write a bythebook.toml for a README, and say what can be checked
    Init(init::Args),
    /// Check a running service, or the reference server, against its README
    Check(Box<check::Args>),
    /// Hold random operations against a model of the manual, and shrink a failure to a scenario
    Explore(explore::Args),
    /// Test a target's control API by itself
    Doctor(doctor::Args),
    /// Run the reference server
    #[cfg(feature = "server")]
    Serve(serve::Args),
    /// Tell whether the reference server on this machine answers
    #[cfg(feature = "server")]
    Health(health::Args),
    /// Read, compare and lint READMEs
    #[command(subcommand)]
    Spec(spec::Command),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// The SDK allocates a great deal: on glibc's allocator, that is a fifth of a check's time.
#[cfg(feature = "server")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> ExitCode {
    signal::on_forced_exit(bythebook_engine::kill_started_targets);
    let outcome = match Cli::parse().command {
        Command::Init(args) => init::run(&args).map(|()| true),
        Command::Check(args) => check::run(*args).await,
        Command::Explore(args) => explore::run(args).await,
        Command::Doctor(args) => doctor::run(args).await.map(|()| true),
        #[cfg(feature = "server")]
        Command::Serve(args) => serve::run(args).await.map(|()| true),
        #[cfg(feature = "server")]
        Command::Health(args) => health::run(&args),
        Command::Spec(command) => spec::run(command),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "bythebook", &mut script);
            files::print(&String::from_utf8_lossy(&script)).map(|()| true)
        }
    };
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            // The terminal may have closed.
            let _ = writeln!(std::io::stderr(), "error: {error:#}");
            ExitCode::from(2)
        }
    }
}
