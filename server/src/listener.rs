//! Accepts connections, and ends those of clients who stall.

use std::io::{ErrorKind, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_io_timeout::TimeoutStream;
use tokio_util::sync::CancellationToken;

/// How long a request's head may take in all, and how long a client may send or take no byte.
const STALL_TIMEOUT: Duration = Duration::from_secs(30);
/// Room for the longest URL that hyper takes. Its own default is five times as much, for each connection.
const MAX_HEAD_BYTES: usize = 80 << 10;
const WANTED_DESCRIPTORS: u64 = 20_000;
const REPORT_GAP_MS: u64 = 10_000;
const NO_ROOM: &[u8] =
    b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";

/// Consecutive ports on one address.
pub struct Ports {
    pub address: IpAddr,
    /// 0 for any.
    first: u16,
    /// One for each connection that may still be opened, on any of the ports.
    room: Arc<Semaphore>,
}

/// The address that a request came from, as one of its extensions.
#[derive(Clone, Copy)]
pub struct Peer(pub IpAddr);

pub struct Listener {
    pub url: String,
    socket: TcpListener,
    stall_timeout: Duration,
    room: Arc<Semaphore>,
}

impl Ports {
    /// Half of the process's file descriptors are for connections, so that the store and the files never run out.
    pub fn new(address: IpAddr, first: u16) -> Self {
        let descriptors = rlimit::increase_nofile_limit(WANTED_DESCRIPTORS).unwrap_or(WANTED_DESCRIPTORS);
        Self { address, first, room: Arc::new(Semaphore::new(descriptors.min(WANTED_DESCRIPTORS) as usize / 2)) }
    }

    pub async fn listen(&self, offset: u16) -> Result<Listener> {
        let port = if self.first == 0 { Some(0) } else { self.first.checked_add(offset) };
        let port = port.with_context(|| format!("the ports from {} on do not fit below 65536", self.first))?;
        let socket =
            TcpListener::bind((self.address, port)).await.with_context(|| format!("cannot listen on port {port}"))?;
        let mut reachable = socket.local_addr()?;
        if reachable.ip().is_unspecified() {
            reachable.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        Ok(Listener {
            url: format!("http://{reachable}"),
            socket,
            stall_timeout: STALL_TIMEOUT,
            room: Arc::clone(&self.room),
        })
    }
}

impl Listener {
    /// After `stopping`, it takes no new connection, and returns once every request has its answer.
    pub async fn serve(self, router: Router, stopping: CancellationToken) {
        let (connections, mut http) = (GracefulShutdown::new(), http1::Builder::new());
        // With `half_close`, nothing is read while a handler works, so its time is not the client's.
        http.timer(TokioTimer::new()).header_read_timeout(self.stall_timeout).half_close(true);
        http.max_buf_size(MAX_HEAD_BYTES);
        while let Some((stream, peer, place)) = stopping.run_until_cancelled(self.accept()).await {
            let _ = stream.set_nodelay(true);
            let mut stream = TimeoutStream::new(stream);
            stream.set_read_timeout(Some(self.stall_timeout));
            stream.set_write_timeout(Some(self.stall_timeout));
            let routes = TowerToHyperService::new(router.clone());
            let service = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
                request.extensions_mut().insert(Peer(peer.ip()));
                routes.call(request)
            });
            let connection = connections.watch(http.serve_connection(TokioIo::new(Box::pin(stream)), service));
            tokio::spawn(async move { (connection.await, place).0 });
        }
        drop(self.socket);
        connections.shutdown().await;
    }

    /// Turns away the connections for which there is no room, and waits out errors.
    async fn accept(&self) -> (TcpStream, SocketAddr, OwnedSemaphorePermit) {
        loop {
            match self.socket.accept().await {
                Ok((stream, peer)) => match Arc::clone(&self.room).try_acquire_owned() {
                    Ok(place) => return (stream, peer, place),
                    Err(_) => {
                        report("too many connections are open; raise the limit of open files (ulimit -n) for more");
                        let _ = stream.into_std().and_then(|mut stream| stream.write(NO_ROOM));
                    }
                },
                // The client gave up while it waited.
                Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
                Err(error) => {
                    report(error);
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
    }
}

/// At most once in a while, as each further connection meets the same trouble.
fn report(cause: impl std::fmt::Display) {
    static QUIET_UNTIL_MS: AtomicU64 = AtomicU64::new(0);
    let now_ms = crate::platform::real_now_ms();
    if QUIET_UNTIL_MS
        .fetch_update(Relaxed, Relaxed, |until| (until <= now_ms).then_some(now_ms + REPORT_GAP_MS))
        .is_ok()
    {
        tracing::error!(%cause, "cannot accept a connection");
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use axum::body::Body;
    use axum::routing::{get, post};
    use bytes::Bytes;
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    const SHORT: Duration = Duration::from_millis(300);
    /// Only a test that fails waits this long.
    const FOR_EVER: Duration = Duration::from_secs(30);

    async fn send(router: Router, start: &str) -> TcpStream {
        let listener = Ports::new(Ipv4Addr::LOCALHOST.into(), 0).listen(0).await.unwrap();
        let mut client = TcpStream::connect(listener.socket.local_addr().unwrap()).await.unwrap();
        client.write_all(start.as_bytes()).await.unwrap();
        tokio::spawn(Listener { stall_timeout: SHORT, ..listener }.serve(router, CancellationToken::new()));
        client
    }

    async fn read_until_closed(mut client: TcpStream) -> String {
        let mut answer = String::new();
        tokio::time::timeout(FOR_EVER, client.read_to_string(&mut answer)).await.unwrap().unwrap();
        answer
    }

    #[tokio::test]
    async fn a_head_that_drips_is_cut_off() {
        let mut client = send(Router::new(), "GET / HTTP/1.1\r\nx: ").await;
        let drip = async {
            while client.write_all(b"x").await.is_ok() {
                tokio::time::sleep(SHORT / 10).await;
            }
        };
        assert!(tokio::time::timeout(FOR_EVER, drip).await.is_ok());
    }

    #[tokio::test]
    async fn a_body_that_stalls_is_cut_off() {
        let router = Router::new().route("/", post(async |_: Bytes| "read"));
        let client = send(router, "POST / HTTP/1.1\r\ncontent-length: 9\r\n\r\nhalf").await;
        assert!(read_until_closed(client).await.starts_with("HTTP/1.1 400"));
    }

    #[tokio::test]
    async fn an_answer_that_nobody_takes_is_given_up() {
        let given_up = CancellationToken::new();
        let watched = given_up.clone();
        let endless = async move || {
            let chunks = futures::stream::unfold(watched.drop_guard(), async |guard| {
                Some((Ok::<_, Infallible>(vec![0; 65_536]), guard))
            });
            Body::from_stream(chunks)
        };
        let _client = send(Router::new().route("/", get(endless)), "GET / HTTP/1.1\r\n\r\n").await;
        assert!(tokio::time::timeout(FOR_EVER, given_up.cancelled()).await.is_ok());
    }

    #[tokio::test]
    async fn a_slow_handler_is_not_held_against_the_client() {
        let router = Router::new().route("/", post(async |_: Bytes| tokio::time::sleep(3 * SHORT).await));
        let client = send(router, "POST / HTTP/1.1\r\ncontent-length: 2\r\n\r\n{}").await;
        assert!(read_until_closed(client).await.starts_with("HTTP/1.1 200"));
    }
}
