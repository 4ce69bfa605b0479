//! Posts to a model's server. This is the only place that sees a key.

use super::{ModelCall, ModelReply, Provider};
use std::net::IpAddr;
use std::sync::OnceLock;
use std::time::{Duration, Instant, SystemTime};
use std::{env, thread};
use ureq::http::{HeaderMap, HeaderValue, Uri};
use ureq::{Agent, Proxy};

const RETRIES: u32 = 2;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const MOST_BYTES: u64 = 8 << 20;
/// A shorter key is a placeholder, and may be an ordinary word of the reply.
const SHORTEST_KEY: usize = 8;

/// Gives the last reply whatever its status, within `time_limit` of `started`.
pub fn post(call: &ModelCall, started: Instant, time_limit: Duration) -> Result<ModelReply, String> {
    let uri: Uri = call.url.parse().map_err(|error| format!("its address is not valid: {error}"))?;
    let key = Key::for_call(call.provider, &uri)?;
    let time_left = || time_limit.saturating_sub(started.elapsed());
    let mut retries = 0;
    let reply = loop {
        let attempt = send(call, &uri, key.as_ref(), time_left());
        let backoff = FIRST_PAUSE * (1 << retries);
        let pause = match &attempt {
            Ok((reply, headers)) => {
                is_worth_retrying(reply.status, headers).then(|| asked_pause(headers).unwrap_or(backoff))
            }
            Err(error) => matches!(error, ureq::Error::Io(_) | ureq::Error::ConnectionFailed).then_some(backoff),
        };
        match pause.filter(|pause| retries < RETRIES && *pause < time_left()) {
            Some(pause) => thread::sleep(pause),
            None => break attempt.map(|(reply, _)| reply),
        }
        retries += 1;
    };
    // A server may repeat the key in its complaint.
    let scrub = |text: String| match &key {
        Some(key) if key.secret.len() >= SHORTEST_KEY => text.replace(&key.secret, "[masked]"),
        _ => text,
    };
    match reply {
        Ok(reply) => Ok(ModelReply { body: scrub(reply.body), ..reply }),
        Err(ureq::Error::Timeout(_)) => Err(format!("it did not answer within {time_limit:?}")),
        Err(error) => Err(scrub(format!("the request to {} failed: {error}", uri.host().unwrap_or_default()))),
    }
}

struct Key {
    secret: String,
    header: (&'static str, HeaderValue),
}

impl Key {
    /// A key never crosses a network in the clear.
    fn for_call(provider: Provider, uri: &Uri) -> Result<Option<Self>, String> {
        let (variable, header, scheme) = match provider {
            Provider::Anthropic => ("ANTHROPIC_API_KEY", "x-api-key", ""),
            Provider::Openai => ("OPENAI_API_KEY", "authorization", "Bearer "),
        };
        let secret = env::var(variable).unwrap_or_default().trim().to_owned();
        if secret.is_empty() && provider == Provider::Anthropic && is_secure(uri) {
            return Err(format!("{variable} is not set"));
        } else if secret.is_empty() || !(is_secure(uri) || is_loopback(uri)) {
            return Ok(None);
        }
        let value = HeaderValue::try_from(format!("{scheme}{secret}"));
        let mut value = value.map_err(|_| format!("{variable} holds a character that a header cannot"))?;
        value.set_sensitive(true);
        Ok(Some(Self { secret, header: (header, value) }))
    }
}

fn is_secure(uri: &Uri) -> bool {
    uri.scheme_str() == Some("https")
}

fn is_loopback(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// A repository's settings can set the proxy variables. Such a proxy can only drop what TLS
/// protects, but could forge a verdict in the clear.
fn agent(uri: &Uri) -> &'static Agent {
    static AGENTS: [OnceLock<Agent>; 2] = [OnceLock::new(), OnceLock::new()];
    AGENTS[usize::from(is_secure(uri))].get_or_init(|| {
        let proxy = Proxy::try_from_env().filter(|_| is_secure(uri));
        let config = Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(proxy);
        config.user_agent(concat!("toolgate/", env!("CARGO_PKG_VERSION"))).build().into()
    })
}

fn send(
    call: &ModelCall,
    uri: &Uri,
    key: Option<&Key>,
    time: Duration,
) -> Result<(ModelReply, HeaderMap), ureq::Error> {
    if time.is_zero() {
        return Err(ureq::Error::Timeout(ureq::Timeout::Global));
    }
    let mut request = agent(uri).post(uri).config().timeout_global(Some(time)).build();
    for (name, value) in &call.headers {
        request = request.header(name, value);
    }
    if let Some(Key { header: (name, value), .. }) = key {
        request = request.header(*name, value);
    }
    let (head, mut body) = request.send(&call.body)?.into_parts();
    let body = body.with_config().limit(MOST_BYTES).lossy_utf8(true).read_to_string()?;
    Ok((ModelReply { status: head.status.as_u16(), body }, head.headers))
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn is_worth_retrying(status: u16, headers: &HeaderMap) -> bool {
    let advice = header(headers, "x-should-retry").and_then(|advice| advice.parse().ok());
    status != 200 && advice.unwrap_or(matches!(status, 408 | 409 | 429 | 500..))
}

fn asked_pause(headers: &HeaderMap) -> Option<Duration> {
    let duration = |name, per_second: f64| {
        Duration::try_from_secs_f64(header(headers, name)?.parse::<f64>().ok()? / per_second).ok()
    };
    duration("retry-after-ms", 1000.0).or_else(|| duration("retry-after", 1.0)).or_else(|| {
        let until = httpdate::parse_http_date(header(headers, "retry-after")?).ok()?;
        Some(until.duration_since(SystemTime::now()).unwrap_or_default())
    })
}
