//! `toolgate check`, once it is running.

use crate::report::{Report, Samples};
use crate::workload::Workload;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::{Duration, Instant};

pub fn check(report: &mut Report, workload: &Workload, peer: Option<Duration>) {
    let world = workload.world();
    let requests: Vec<_> = workload.events(&world).take(workload.len().max(5000)).map(|line| line + "\n").collect();
    let file = world.write(world.root.join("requests.jsonl"), requests.concat());

    let mut batches = Samples::default();
    for _ in 0..5 {
        let start = Instant::now();
        assert!(world.toolgate(&["check"]).arg(&file).stdout(Stdio::null()).status().unwrap().success());
        batches.push(start.elapsed() / requests.len() as u32);
    }

    let mut child = world.toolgate(&["check"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    let mut round_trips = Samples::default();
    for (index, request) in requests.iter().enumerate() {
        let mut decision = String::new();
        let start = Instant::now();
        input.write_all(request.as_bytes()).unwrap();
        output.read_line(&mut decision).unwrap();
        if index > 0 {
            round_trips.push(start.elapsed());
        }
        assert!(decision.contains("verdict") && !decision.contains(r#""code":"failure""#), "{request}{decision}");
    }
    drop(input);
    child.wait().unwrap();

    for (what, mean) in [("check on a file", batches.median()), ("check held open", round_trips.mean())] {
        match peer {
            Some(peer) => report.ratio(&format!("{what}: mean / rippy"), mean, peer, "0.02"),
            None => report.row(&format!("{what}: mean"), format!("{mean:.2?}"), ""),
        }
    }
    report.row("check held open: 99th percentile", format!("{:.2?}", round_trips.percentile_99()), "1ms");
}
