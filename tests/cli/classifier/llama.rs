//! Against a real model. This proves the protocol and the overflow error, not the judgement.

use super::request_after;
use crate::support::{World, outcome};
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::{env, thread};

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn llama_server(port: &str) -> Running {
    let model = env::var("TOOLGATE_TEST_MODEL").expect("TOOLGATE_TEST_MODEL names a GGUF file");
    let mut command = Command::new("llama-server");
    command.args(["--model", &model, "--host", "127.0.0.1", "--port", port, "--ctx-size", "2600", "--parallel", "1"]);
    let mut server = Running(command.args(["--threads", "1"]).stderr(Stdio::piped()).spawn().expect("llama-server"));
    let mut log = BufReader::new(server.0.stderr.take().unwrap()).lines().map_while(Result::ok);
    assert!(log.any(|line| line.contains("model loaded")), "llama-server ended");
    thread::spawn(move || log.for_each(drop));
    server
}

#[test]
#[ignore = "needs llama-server and a model: see docs/auto-mode.md"]
fn a_real_server_answers_and_its_overflow_asks() {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let (world, _server, url) = (World::new(), llama_server(&port), format!("http://127.0.0.1:{port}"));
    let options = ["--mode", "auto", "--classifier", "openai", "--classifier-url", &url, "--classifier-timeout", "900"];

    let answered = world.check(&options, &request_after(&world, "Fix the typo."));
    println!("{answered}");
    let (usage, message) = (&answered["usage"], answered["message"].as_str().unwrap());
    // A model this small seldom keeps to the format.
    assert!(answered["code"] == "classifier" || message.contains("holds no verdict") || message.contains("cut off"));
    assert!(usage["input_tokens"].as_u64() > Some(1000) && usage["output_tokens"].as_u64() > Some(0));
    assert!(usage["requests"] == 1 || usage["cached_tokens"].as_u64() > Some(1000), "the second stage reads the cache");

    let overflowed = world.check(&options, &request_after(&world, &"Fix the typo. ".repeat(1000)));
    assert_eq!(outcome(&overflowed), ("ask", "classifier-overflow"));
}
