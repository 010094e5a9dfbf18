//! The one test that `scripts/mutants` runs. As an example, it is built without the binary, so a
//! mutant costs one build of the server and leaves the checker as it was.

/// The same as in the binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::test(flavor = "multi_thread")]
#[ignore = "run by scripts/mutants"]
async fn the_suite_passes() {
    let server = bythebook_server::Server::start(Default::default()).await.unwrap();
    let target = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&target, server.target_file()).unwrap();
    let mut check = tokio::process::Command::new(std::env::var("CHECKER").unwrap());
    check.args(["check", "--fail-fast", "--target"]).arg(target.path());
    check.args(std::env::var("CHECK_OPTIONS").unwrap_or_default().split_whitespace());
    assert!(check.status().await.unwrap().success());
}

fn main() {}
