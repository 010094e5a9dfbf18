//! What `/proc` says of a process.

/// `None` once it has ended.
pub fn peak_megabytes(process: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1)?;
    Some(kibibytes.parse::<u64>().ok()? * 1024 / 1_000_000)
}

/// The process's own, and that of its children which have ended.
pub fn cpu_seconds(process: u32) -> (f64, f64) {
    const TICKS_A_SECOND: f64 = 100.0;
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap();
    let ticks: Vec<f64> = stat.split(' ').skip(13).take(4).map(|field| field.parse().unwrap()).collect();
    ((ticks[0] + ticks[1]) / TICKS_A_SECOND, (ticks[2] + ticks[3]) / TICKS_A_SECOND)
}
