//! Docker images that need no registry: one program, and the libraries that it loads.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::command::{BINARY, Scratch, shell};

/// Dropping it removes the image and its containers.
pub struct Image(pub String);

/// `cargo test --workspace` builds it.
pub fn engine_program() -> String {
    Path::new(BINARY).with_file_name("examples/engine").display().to_string()
}

impl Image {
    pub async fn around(program: &str, arguments: &[&str]) -> Self {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        let image = Self(format!("bythebook-test:{}-{}", std::process::id(), MADE.fetch_add(1, Ordering::Relaxed)));
        let scratch = Scratch::new();
        let build = format!(
            "cd '{}'; mkdir tmp; cp '{program}' program; cp --parents $(ldd program | grep -o '/[^ ]*') .
             tar -c . | docker import -c 'ENTRYPOINT [\"/program\"]' -c 'CMD {arguments:?}' - {}",
            scratch.path(""),
            image.0
        );
        shell(&build).await.expect(0, &[]);
        image
    }

    /// The ports of each container, a line for each.
    pub async fn containers(&self) -> String {
        shell(&format!("docker ps -a --filter ancestor={} --format '[{{{{.Ports}}}}]'", self.0))
            .await
            .expect(0, &[])
            .stdout
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        let remove = format!("docker ps -aq --filter ancestor={0} | xargs -r docker rm -f; docker rmi {0}", self.0);
        let _ = std::process::Command::new("sh").args(["-c", &remove]).output();
    }
}
