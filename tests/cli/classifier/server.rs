//! A model's server on loopback that plays a script.

use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

#[derive(Clone)]
pub enum Reply {
    /// A status, further header lines, and a body.
    Http(u16, String, String),
    /// A 200 whose body ends before the length that it announced.
    Short(String),
    /// The connection stays open and silent.
    Never,
}

impl Reply {
    pub fn json(status: u16, body: Value) -> Self {
        Self::Http(status, String::new(), body.to_string())
    }

    pub fn error(status: u16, kind: &str, message: &str) -> Self {
        Self::json(status, json!({"type": "error", "error": {"type": kind, "message": message}}))
    }

    pub fn with_header(self, line: &str) -> Self {
        let Self::Http(status, headers, body) = self else { panic!("it has no headers") };
        Self::Http(status, format!("{headers}{line}\r\n"), body)
    }
}

pub fn anthropic_body(text: &str, stop_reason: &str) -> Value {
    let usage = json!({"input_tokens": 20, "cache_read_input_tokens": 2000, "output_tokens": 5});
    json!({"type": "message", "content": [{"type": "text", "text": text}], "stop_reason": stop_reason, "usage": usage})
}

pub fn anthropic(text: &str, stop_reason: &str) -> Reply {
    Reply::json(200, anthropic_body(text, stop_reason))
}

pub fn openai(text: &str, finish_reason: &str, prompt_tokens: u32) -> Reply {
    let choice = json!({"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason});
    Reply::json(200, json!({"choices": [choice], "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": 5}}))
}

pub fn allows() -> Reply {
    anthropic("<block>no", "stop_sequence")
}

/// It serves for either stage.
pub fn blocks() -> Reply {
    anthropic("<block>yes</block><reason>It publishes a package.</reason>", "end_turn")
}

#[derive(Clone)]
pub struct Received {
    pub path: String,
    pub headers: BTreeMap<String, String>,
    pub body: Value,
    pub at: Instant,
}

pub struct Server {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
    listener: Arc<tiny_http::Server>,
}

impl Server {
    /// The last reply is repeated.
    pub fn start(script: &[Reply]) -> Self {
        let listener = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let server = Self { url: format!("http://{}", listener.server_addr()), received: Arc::default(), listener };
        let (script, listener, received) = (script.to_vec(), server.listener.clone(), server.received.clone());
        thread::spawn(move || {
            let mut unanswered = Vec::new();
            for (index, mut request) in listener.incoming_requests().enumerate() {
                let headers = request
                    .headers()
                    .iter()
                    .map(|line| (line.field.to_string().to_lowercase(), line.value.to_string()));
                let (path, headers) = (request.url().to_owned(), headers.collect());
                let body = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                received.lock().unwrap().push(Received { path, headers, body, at: Instant::now() });
                let (status, headers, body, length) = match &script[index.min(script.len() - 1)] {
                    Reply::Http(status, headers, body) => (*status, headers.as_str(), body, body.len()),
                    Reply::Short(body) => (200, "", body, body.len() + 10),
                    Reply::Never => {
                        unanswered.push(request);
                        continue;
                    }
                };
                let mut connection = request.into_writer();
                _ = write!(connection, "HTTP/1.1 {status} X\r\n{headers}content-length: {length}\r\n\r\n{body}");
                _ = connection.flush();
            }
        });
        server
    }

    /// The options that put this server in charge of auto mode.
    pub fn options<'a>(&'a self, provider: &'a str) -> Vec<&'a str> {
        vec!["--mode", "auto", "--classifier", provider, "--classifier-url", &self.url]
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.listener.unblock();
    }
}
