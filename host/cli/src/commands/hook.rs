//! Most harnesses run the call when a hook crashes. So every failure here ends in the harness's own
//! form of "ask", or else in exit code 2, which they all take as a refusal.

use crate::options::GateOptions;
use anyhow::{Context, anyhow};
use clap::Parser;
use std::io::{self, Read, Write};
use std::process::{self, ExitCode};
use std::sync::OnceLock;
use std::{env, mem, panic, ptr};
use toolgate_wasmtime::bindings::harness::Answer;
use toolgate_wasmtime::{Config, Runtime};

const DEFAULT_HARNESS: &str = "claude";

const EXAMPLES: &str = r#"Examples:
  toolgate install    Register this command with Claude Code
  echo '{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}}' | toolgate hook"#;

/// Answer one hook event of a coding agent
///
/// The event comes on standard input. Nothing is printed when toolgate knows no better than the
/// harness. If toolgate itself fails, the call does not go through unasked.
#[derive(Parser)]
#[command(bin_name = "toolgate hook", after_help = EXAMPLES, max_term_width = 110)]
pub struct Args {
    /// Whose protocol to speak: claude, codex, gemini, cursor, copilot or opencode
    #[arg(long, value_name = "NAME", default_value = DEFAULT_HARNESS)]
    harness: String,
    #[command(flatten)]
    options: GateOptions,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        respond(&self.harness, self.options.config_with_classifier())
    }
}

/// `toolgate hook`, which sets the option parser up for this command alone, and only if there are options.
pub fn main() -> ExitCode {
    panic::set_hook(Box::new(|panic| {
        crate::complain(&anyhow!("{panic}"));
        process::exit(crate::TROUBLE.into());
    }));
    let parsed = match env::args_os().nth(2) {
        Some(_) => Args::try_parse_from(env::args_os().skip(1)),
        None => Ok(Args { harness: DEFAULT_HARNESS.into(), options: GateOptions::default() }),
    };
    let result = match parsed {
        Ok(args) => args.run(),
        Err(help) if !help.use_stderr() => help.exit(),
        Err(error) => {
            let complaint = error.to_string();
            let cause = complaint.lines().next().unwrap_or_default().trim_start_matches("error: ");
            respond(&harness_among_bad_options(), Err(anyhow!("{cause}")))
        }
    };
    result.unwrap_or_else(|error| {
        crate::complain(&error);
        ExitCode::from(crate::TROUBLE)
    })
}

fn harness_among_bad_options() -> String {
    let arguments: Vec<_> = env::args_os().map(|argument| argument.to_string_lossy().into_owned()).collect();
    let mut words = arguments.iter().flat_map(|argument| argument.splitn(2, '='));
    match words.find(|word| *word == "--harness") {
        Some(_) => words.next().unwrap_or_default().to_owned(),
        None => DEFAULT_HARNESS.to_owned(),
    }
}

fn respond(harness: &str, config: anyhow::Result<Config>) -> anyhow::Result<ExitCode> {
    let mut event = Vec::with_capacity(2048);
    io::stdin().take(crate::lines::MOST_BYTES).read_to_end(&mut event).context("cannot read the event")?;
    if event.len() as u64 == crate::lines::MOST_BYTES {
        // A harness may treat a closed pipe as a crash of the hook.
        io::copy(&mut io::stdin(), &mut io::sink())?;
    }
    let runtime = runtime()?;
    let answer = config.and_then(|config| answer(runtime, config, harness, &event));
    let answer = answer.or_else(|cause| answer_after_failure(runtime, harness, &event, &cause))?;
    let mut output = io::stdout();
    output.write_all(answer.stdout.as_bytes()).and_then(|()| output.flush()).context("cannot write the answer")?;
    Ok(ExitCode::SUCCESS)
}

fn answer(runtime: &Runtime, config: Config, harness: &str, event: &[u8]) -> anyhow::Result<Answer> {
    let mut gate = runtime.gate(config.watch(false))?;
    let answer = gate.hook(harness, event)?;
    crate::log::append(answer.log.as_ref());
    crate::outcome::record(&mut gate, &answer.session, answer.outcome);
    // The process ends next, which frees the instance faster.
    mem::forget(gate);
    Ok(answer)
}

fn answer_after_failure(
    runtime: &Runtime,
    harness: &str,
    event: &[u8],
    cause: &anyhow::Error,
) -> anyhow::Result<Answer> {
    let cause = format!("{cause:#}");
    // The user's configuration may be what failed, and wording a failure needs none of it.
    let gate = runtime.gate(Config::new("/").inherit_env(false))?;
    Ok(gate.hook_failed(harness, event, &cause)?)
}

/// A runtime whose time limit hangs on a timer signal, which costs a short process less than a thread.
fn runtime() -> anyhow::Result<&'static Runtime> {
    static RUNTIME: OnceLock<Runtime> = OnceLock::new();
    extern "C" fn tick(_signal: libc::c_int) {
        RUNTIME.get().inspect(|runtime| runtime.tick());
    }

    let runtime = Runtime::without_thread()?;
    let interval = libc::timeval { tv_sec: 0, tv_usec: Runtime::TICK.subsec_micros() as _ };
    let timer = libc::itimerval { it_interval: interval, it_value: interval };
    // SAFETY: the handler does only atomic operations, and each pointer is to a live value.
    let started = unsafe {
        let mut signals = mem::zeroed();
        libc::sigemptyset(&mut signals);
        libc::sigaddset(&mut signals, libc::SIGPROF);
        libc::signal(libc::SIGPROF, tick as *const () as libc::sighandler_t) != libc::SIG_ERR
            && libc::sigprocmask(libc::SIG_UNBLOCK, &signals, ptr::null_mut()) == 0
            && libc::setitimer(libc::ITIMER_PROF, &timer, ptr::null_mut()) == 0
    };
    anyhow::ensure!(started, "cannot start a timer: {}", io::Error::last_os_error());
    Ok(RUNTIME.get_or_init(|| runtime))
}
