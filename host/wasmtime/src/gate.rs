use crate::bindings::Toolgate;
use crate::instance::Instance;
use crate::services::Tally;
use crate::{Config, Decision, Error, Host, Limits, Mode, Outcome, RawDecision, Request, Rules, Runtime, Source};
use std::time::{Duration, Instant};
use wasmtime::Store;

/// WebAssembly memory never shrinks, so an instance that served more bytes than this is replaced.
const LARGE_REQUEST: usize = 256 << 10;
/// For wording a failure, which may follow a call that used up its own time.
const TIME_AFTER_FAULT: Duration = Duration::from_millis(200);

/// Judges the tool calls of one project. It can move between threads, and serves one call at a time.
pub struct Gate {
    runtime: Runtime,
    config: Config,
    /// Empty after a fault, until the next call.
    instance: Option<Instance>,
}

impl Gate {
    pub(crate) fn new(runtime: Runtime, config: Config) -> Result<Self, Error> {
        Ok(Self { instance: Some(Instance::new(&runtime, &config, config.limits)?), runtime, config })
    }

    /// Judges a call. Deciding changes nothing; see [`record`](Self::record).
    pub fn check(&mut self, request: &Request) -> Decision {
        let unreadable = |cause| RawDecision::last_resort(&cause).parse().expect("the host's own JSON");
        self.decide(&request.to_json()).parse().unwrap_or_else(unreadable)
    }

    /// Judges a request in JSON. Bytes that are no request get a deny with the code `invalid-input`.
    pub fn decide(&mut self, request: &[u8]) -> RawDecision {
        self.decide_queued(request, Instant::now())
    }

    /// As [`decide`](Self::decide), for a request that has been waiting since it `arrived`. Requests
    /// that arrived together share a look at the settings files, which sees every change before them.
    pub fn decide_queued(&mut self, request: &[u8], arrived: Instant) -> RawDecision {
        let decision =
            self.call_on(request, arrived, |guest, store| guest.toolgate_engine_gate().call_decide(store, request));
        let decision = decision.map_or_else(|cause| self.failed(request, &cause), RawDecision::from);
        if request.len() > LARGE_REQUEST || self.instance.as_ref().is_some_and(Instance::is_bloated) {
            self.instance = None;
        }
        decision
    }

    fn failed(&mut self, request: &[u8], cause: &Error) -> RawDecision {
        let decision = self.call_after_fault(request, |guest, store, request| {
            guest.toolgate_engine_gate().call_failed(store, request, &cause.to_string())
        });
        decision.map_or_else(|_| RawDecision::last_resort(cause), RawDecision::from)
    }

    /// Counts what became of a call, for auto mode's limits on denials. Pass a decision's `outcome`
    /// when acting on it, and [`Outcome::Allowed`] when the person allows a call.
    pub fn record(&mut self, session: &str, outcome: Outcome) -> Result<(), Error> {
        let services = self.config.services.clone();
        let mut count = |before| {
            self.call(|guest, store| guest.toolgate_engine_gate().call_count(store, before, outcome))
                .map_err(|error| error.to_string())
        };
        services.update_denials(session, &mut count).map_err(Error::Service)
    }

    /// The classifier's denials in a session.
    pub fn denials(&self, session: &str) -> Result<Tally, Error> {
        self.config.services.denials(session).map_err(Error::Service)
    }

    /// The configuration in force.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Replaces the configuration. On an error, the old one stays.
    pub fn configure(&mut self, config: Config) -> Result<(), Error> {
        *self = self.runtime.gate(config)?;
        Ok(())
    }

    /// Reads the settings files again. Only a gate that does not [`watch`](Config::watch) needs it.
    pub fn reload(&mut self) {
        self.instance = None;
    }

    /// Sets the mode of requests that give none.
    pub fn set_mode(&mut self, mode: Mode) -> Result<(), Error> {
        self.configure(self.config.clone().mode(mode))
    }

    /// Adds allow rules, such as a decision's suggestions, for as long as the gate lives.
    pub fn allow_for_session(&mut self, rules: impl IntoIterator<Item = impl Into<String>>) -> Result<(), Error> {
        let mut session = self.config.rules.get(&Source::Session).cloned().unwrap_or_default();
        session.allow.extend(rules.into_iter().map(Into::into));
        self.set_rules(Source::Session, session)
    }

    /// Replaces the rules held in memory for [`Source::Session`] or [`Source::Command`].
    pub fn set_rules(&mut self, source: Source, rules: Rules) -> Result<(), Error> {
        self.configure(self.config.clone().rules(source, rules))
    }

    /// Calls any export of the component, on current settings and within the limits.
    ///
    /// ```
    /// # use toolgate_wasmtime::{Config, Runtime};
    /// # let mut gate = Runtime::new()?.gate(Config::new("/srv/app"))?;
    /// let json = gate.call(|guest, store| guest.toolgate_engine_tools().call_lint(store))?;
    /// assert!(json.starts_with('['));
    /// # Ok::<(), toolgate_wasmtime::Error>(())
    /// ```
    pub fn call<T>(
        &mut self,
        export: impl FnOnce(&Toolgate, &mut Store<Host>) -> wasmtime::Result<T>,
    ) -> Result<T, Error> {
        self.call_on(&[], Instant::now(), export)
    }

    /// As [`call`](Self::call), for an export that is given `input`, which counts towards the memory limit.
    pub(crate) fn call_on<T>(
        &mut self,
        input: &[u8],
        arrived: Instant,
        export: impl FnOnce(&Toolgate, &mut Store<Host>) -> wasmtime::Result<T>,
    ) -> Result<T, Error> {
        // Taken out, so that an error or a panic on the way drops it.
        let mut instance = self.instance.take().map_or_else(|| self.new_instance(self.config.limits), Ok)?;
        instance.begin(input);
        instance.refresh(&self.config, arrived)?;
        let result = instance.call(export)?;
        self.instance = Some(instance);
        Ok(result)
    }

    /// Calls an export that words a failure, on a new instance. The export gets `input`, and then
    /// nothing, in case `input` or the settings are themselves more than an instance can take.
    pub(crate) fn call_after_fault<T>(
        &self,
        input: &[u8],
        export: impl Fn(&Toolgate, &mut Store<Host>, &[u8]) -> wasmtime::Result<T>,
    ) -> Result<T, Error> {
        let attempt = |input| {
            let mut instance = self.new_instance(Limits { time: TIME_AFTER_FAULT, ..self.config.limits })?;
            instance.begin(input);
            instance.call(|guest, store| export(guest, store, input))
        };
        attempt(input).or_else(|_| attempt(&[]))
    }

    fn new_instance(&self, limits: Limits) -> Result<Instance, Error> {
        Instance::new(&self.runtime, &self.config, limits)
    }
}
