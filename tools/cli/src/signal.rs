//! Being asked to stop.

use anyhow::Result;

/// Ctrl-C, or on Unix also SIGTERM and the closing of the terminal. From this call on, they no longer end the process.
pub fn stop_request() -> Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    {
        use std::io::IsTerminal;

        use tokio::signal::unix::{SignalKind, signal};
        let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        // A handler would undo `nohup`, which takes the output off the terminal.
        let mut hangup = std::io::stderr().is_terminal().then(|| signal(SignalKind::hangup())).transpose()?;
        Ok(async move {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
                Some(()) = async { hangup.as_mut()?.recv().await } => {}
            }
        })
    }
    #[cfg(not(unix))]
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
