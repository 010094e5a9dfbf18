//! `bythebook health`, for a container that has no other HTTP client.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::time::Duration;

use anyhow::Result;

const PATIENCE: Duration = Duration::from_secs(5);
const EXPECTED: &[u8; 12] = b"HTTP/1.1 200";

#[derive(clap::Args)]
pub struct Args {
    /// The first port of the server
    #[arg(long, value_name = "N", default_value_t = 8700)]
    port: u16,
}

pub fn run(args: &Args) -> Result<bool> {
    let is_up = status_line(args.port).is_ok_and(|line| line == *EXPECTED);
    crate::files::print(&if is_up { "ok\n".into() } else { format!("no server answers on port {}\n", args.port) })?;
    Ok(is_up)
}

fn status_line(port: u16) -> std::io::Result<[u8; EXPECTED.len()]> {
    let (mut stream, mut line) = (TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, port).into(), PATIENCE)?, [0; _]);
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.write_all(b"GET /healthz HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n\r\n")?;
    stream.read_exact(&mut line).map(|()| line)
}
