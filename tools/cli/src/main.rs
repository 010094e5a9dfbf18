//! The `bythebook` command.

mod check;
mod files;
mod serve;
mod spec;

use std::io::IsTerminal;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tracing_subscriber::EnvFilter;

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
    /// Check an implementation, or the reference server, against its manual
    Check(Box<check::Args>),
    /// Run the reference server on loopback
    Serve(serve::Args),
    /// Read READMEs into specs
    #[command(subcommand)]
    Spec(spec::Command),
}

#[tokio::main]
async fn main() -> ExitCode {
    let command = Cli::parse().command;
    // The libraries' own logs can quote requests, so they stay off.
    let filter =
        EnvFilter::new(format!("bythebook_server={}", std::env::var("BYTHEBOOK_LOG").as_deref().unwrap_or("error")));
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .with_ansi(std::io::stderr().is_terminal())
        .init();
    let outcome = match command {
        Command::Check(args) => check::run(*args).await,
        Command::Serve(args) => serve::run(args).await.map(|()| true),
        Command::Spec(command) => spec::run(command),
    };
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
