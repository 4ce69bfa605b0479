//! Runs a command under `@anthropic-ai/sandbox-runtime`.

use anyhow::Context;
use std::io::{Seek, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use toolgate_wasmtime::Gate;

/// The programs that the runtime needs on Linux, and the packages that have them.
const HELPERS: [(&str, &str); 3] = [("bwrap", "bubblewrap"), ("socat", "socat"), ("rg", "ripgrep")];

pub struct Sandbox {
    runtime: PathBuf,
    profile: String,
}

impl Sandbox {
    pub fn prepare(gate: &mut Gate) -> anyhow::Result<Self> {
        let install = "`srt` is not on the PATH; install it with `npm install -g @anthropic-ai/sandbox-runtime`";
        let runtime = which::which("srt").ok().context(install)?;
        for (program, package) in HELPERS.into_iter().filter(|_| cfg!(target_os = "linux")) {
            which::which(program).ok().with_context(|| format!("`{program}` is not on the PATH; install {package}"))?;
        }
        Ok(Self { runtime, profile: gate.sandbox_profile()?.to_string() })
    }

    /// Becomes the runtime, so that signals and the exit code are its own. The profile is a file
    /// with no name, which nobody can replace and nothing has to remove.
    pub fn run(self, command: &str) -> anyhow::Result<ExitCode> {
        let mut profile = tempfile::tempfile().context("cannot write the sandbox profile")?;
        profile.write_all(self.profile.as_bytes()).and_then(|()| profile.rewind())?;
        // SAFETY: the descriptor is open, and this only lets it outlive `exec`.
        unsafe { libc::fcntl(profile.as_raw_fd(), libc::F_SETFD, 0) };
        let settings = format!("/dev/fd/{}", profile.as_raw_fd());
        let error =
            Command::new(&self.runtime).args(["--settings", &settings, "--", "bash", "-c", "--", command]).exec();
        Err(error).with_context(|| format!("cannot start {}", self.runtime.display()))
    }
}
