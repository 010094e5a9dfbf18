//! What a check of the built-in services costs. `BASELINE` names another build of bythebook to measure beside this one.

use std::process::Stdio;
use std::time::{Duration, Instant};

use bythebook_test_support::process::Binary;
use tokio::process::Command;

use crate::BYTHEBOOK;
use crate::process::{cpu_seconds, peak_megabytes};

const PILELY: [&str; 4] = ["--service", "simple-db", "--service", "simple-env"];

struct Cost {
    seconds: f64,
    cpu_seconds: f64,
    peak_megabytes: u64,
}

pub async fn run() {
    let baseline = std::env::var("BASELINE").ok().map(|path| ("the baseline", Binary(path.leak())));
    for (name, binary) in baseline.into_iter().chain([("this build", BYTHEBOOK)]) {
        let Cost { seconds, cpu_seconds: cpu, peak_megabytes } = check(&binary, &PILELY).await;
        println!("{name}, simple-db and simple-env: {seconds:.1} s, {cpu:.1} s of CPU, {peak_megabytes} MB");
        let mut rig = binary.serve(&[]).await;
        let target = rig.server.scratch.path("target.toml");
        let Cost { cpu_seconds: cpu, peak_megabytes, .. } =
            check(&binary, &[&PILELY[..], &["--target", &target]].concat()).await;
        let server = cpu_seconds(rig.server.process.id().unwrap()).0;
        // A child's CPU time is added to this process's when it is reaped, which must not fall into a later measurement.
        rig.server.process.kill().await.unwrap();
        println!(
            "  with the server apart: checker {cpu:.1} s of CPU and {peak_megabytes} MB, server {server:.1} s of CPU"
        );
    }
    for service in ["simple-host", "sch3ma"] {
        println!("this build, {service}: {:.1} s", check(&BYTHEBOOK, &["--service", service]).await.seconds);
    }
}

async fn check(binary: &Binary, options: &[&str]) -> Cost {
    let (start, before) = (Instant::now(), cpu_seconds(std::process::id()).1);
    let mut child =
        Command::new(binary.0).arg("check").args(options).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let (id, mut peak) = (child.id().unwrap(), 0);
    let status = loop {
        peak = peak_megabytes(id).unwrap_or(peak);
        if let Ok(status) = tokio::time::timeout(Duration::from_millis(50), child.wait()).await {
            break status.unwrap();
        }
    };
    assert!(status.success());
    Cost {
        seconds: start.elapsed().as_secs_f64(),
        cpu_seconds: cpu_seconds(std::process::id()).1 - before,
        peak_megabytes: peak,
    }
}
