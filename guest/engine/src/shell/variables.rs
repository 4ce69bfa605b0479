//! Which variables are harmless, which change what runs, and what setting one does.

use super::Analyzer;
use super::state::{ARGUMENTS, Choices, State, Variable};
use crate::decision::Code;
use toolgate_syntax::ast::{Assignment, Piece, Span};
use toolgate_value::{Arg, Value, hole};

/// Whether `name` is in `list`, where `*` at either end of an entry matches anything.
fn is_in(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| match (entry.strip_prefix('*'), entry.strip_suffix('*')) {
        (Some(inner), Some(_)) => name.contains(inner.trim_end_matches('*')),
        (Some(end), None) => name.ends_with(end),
        (None, Some(start)) => name.starts_with(start),
        (None, None) => name == entry,
    })
}

/// Free to set for any command: none names a program, a file or a host.
const HARMLESS: &str = "CI NODE_ENV RUST_LOG RUST_BACKTRACE RUST_LIB_BACKTRACE RUST_TEST_THREADS RUST_MIN_STACK LANG LANGUAGE LC_*
    TZ TERM TERM_PROGRAM COLORTERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE CARGO_TERM_COLOR CARGO_INCREMENTAL CARGO_BUILD_JOBS
    GOOS GOARCH GOARM GOAMD64 CGO_ENABLED GOMAXPROCS GOGC GOMEMLIMIT GOTRACEBACK GO111MODULE GOEXPERIMENT PYTHONUNBUFFERED
    PYTHONDONTWRITEBYTECODE PYTHONIOENCODING PYTHONUTF8 PYTHONHASHSEED PYTHONFAULTHANDLER NODE_NO_WARNINGS NODE_DISABLE_COLORS
    DEBUG VERBOSE LOG_LEVEL TF_LOG RAILS_ENV RACK_ENV MIX_ENV APP_ENV DOTNET_NOLOGO DOTNET_CLI_TELEMETRY_OPTOUT NEXT_TELEMETRY_DISABLED
    DO_NOT_TRACK GIT_TERMINAL_PROMPT GIT_OPTIONAL_LOCKS GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_AUTHOR_DATE GIT_COMMITTER_NAME
    GIT_COMMITTER_EMAIL GIT_COMMITTER_DATE GH_NO_UPDATE_NOTIFIER GH_PROMPT_DISABLED HOMEBREW_NO_AUTO_UPDATE SOURCE_DATE_EPOCH
    TIMEFORMAT MSYS_NO_PATHCONV";

/// Their value is a command that other programs run.
const COMMANDS: &str = "PAGER EDITOR VISUAL BROWSER MANPAGER GH_PAGER GH_EDITOR GH_BROWSER GIT_PAGER GIT_EDITOR GIT_SEQUENCE_EDITOR
    GIT_SSH GIT_SSH_COMMAND GIT_ASKPASS GIT_EXTERNAL_DIFF GIT_PROXY_COMMAND SSH_ASKPASS SUDO_ASKPASS RUSTC_WRAPPER RSYNC_RSH";

/// Their value is code for the shell itself, or changes how it finds commands and files.
const SHELL_CODE: &str = "BASH_ENV ENV PS4 PROMPT4 PROMPT_COMMAND BASH_FUNC_* BASH_CMDS BASH_ALIASES SHELLOPTS BASHOPTS GLOBIGNORE
    CDPATH OLDPWD DIRSTACK NULLCMD READNULLCMD ZDOTDIR FPATH LESSOPEN LESSCLOSE GIT_CONFIG* POSIXLY_CORRECT ARGV0 STTY cdpath fpath module_path
    commands functions aliases galiases saliases options argv dirstack nameddirs userdirs mapfile *_functions";

/// They change which code is loaded, or where a program reads, writes or connects. Most are already exported.
const DANGEROUS: &str = "PATH path HOME PWD SHELL TMPDIR TMPPREFIX LD_* DYLD_* GIT_* GH_* BASH* XDG_* NODE_* NPM_CONFIG_* npm_config_*
    PYTHON* PERL5* PERLLIB RUBY* GEM_* BUNDLE_* JAVA_* _JAVA_* JDK_JAVA_* CLASSPATH MAVEN_OPTS GRADLE_OPTS CARGO_* RUSTC* RUSTFLAGS RUSTDOC*
    RUSTUP_* GOFLAGS GOPATH GOROOT GOPROXY GOTOOLCHAIN GOENV CC CXX MAKEFLAGS MAKEFILES PIP_* UV_* YARN_* DOCKER_* KUBECONFIG AWS_* SSH_*
    SSL_CERT_* CURL_* WGETRC LESS* MANOPT GREP_OPTIONS RIPGREP_CONFIG_PATH TAR_OPTIONS AWKPATH AWKLIBPATH GCONV_PATH LOCPATH MAGIC
    HISTFILE CLAUDE_CONFIG_DIR *_PROXY *_proxy";

/// The shell keeps numbers in these, and evaluates what is assigned to them.
const NUMBERS: &str = "? # $ ! RANDOM SRANDOM SECONDS LINENO UID EUID GID EGID PPID BASHPID EPOCHSECONDS PIPESTATUS pipestatus status SHLVL
    OPTIND HISTCMD HISTSIZE SAVEHIST COLUMNS LINES FUNCNEST TRY_BLOCK_ERROR KEYTIMEOUT LISTMAX MAILCHECK";

/// The shell sets these by itself.
const VOLATILE: &str = "_ REPLY OPTARG BASH_REMATCH BASH_COMMAND MATCH match reply MAPFILE COPROC FUNCNAME";

/// Inherited, and safe to print.
const PUBLIC: &str = "- 0 IFS PATH MANPATH SHELL OLDPWD LOGNAME USER USERNAME HOSTNAME HOST OSTYPE MACHTYPE HOSTTYPE TMPDIR TMP TEMP EDITOR VISUAL
    PAGER DISPLAY BASH_SOURCE GOPATH GOROOT GOBIN GOFLAGS GOCACHE GOMODCACHE PYTHONPATH NODE_PATH CLASSPATH LD_LIBRARY_PATH
    VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV APPDATA LOCALAPPDATA USERPROFILE CLAUDECODE WSL_DISTRO_NAME XDG_* *_HOME *_DIR *_ROOT *_VERSION";

pub(super) fn may_be_secret(name: &str) -> bool {
    name != ARGUMENTS
        && (![PUBLIC, HARMLESS, VOLATILE, NUMBERS].iter().any(|list| is_in(list, name))
            || is_in("*SECRET* *TOKEN* *PASS* *KEY*", name))
}

/// Whether [`Analyzer::variable`] says more of an inherited `name` than that it is unknown.
pub(super) fn is_known_when_inherited(name: &str) -> bool {
    is_in("HOME PWD TMPDIR USER IFS @", name) || !may_be_secret(name)
}

/// Whether a command can be given this variable with no rule that spells it.
pub(super) fn is_harmless(name: &str, value: &Value) -> bool {
    // A locale, a zone or a terminal can also be named by a path.
    let may_be_path = value.is_open() || value.as_str().starts_with(['/', ':', '.']) || value.as_str().contains("..");
    let switches_off =
        matches!(value.as_str(), "true" | ":" | "cat") && is_in("*PAGER *EDITOR", name) && is_in(COMMANDS, name);
    switches_off || (is_in(HARMLESS, name) && !may_be_path)
}

impl Analyzer<'_> {
    pub(super) fn variable(&self, name: &str, state: &State) -> Variable {
        let known = |value: Option<&str>| {
            value
                .filter(|_| !self.context.is_remote)
                .map_or_else(Choices::unknown, |value| Choices::one(Value::text(value)))
        };
        Variable::scalar(match (name, state.get(name)) {
            (_, Some(variable)) if !is_in(VOLATILE, name) => return variable.clone(),
            ("PWD", _) => state.cwd.clone(),
            ("HOME", _) => known(self.engine.places.home.as_ref().map(|home| home.name.as_str())),
            ("TMPDIR" | "USER", _) => known(self.engine.config.variable(name)),
            ("!", _) => Choices::hole(hole::NUMBER).or_empty(),
            // These may hold a piece of anything that the call has seen.
            ("_" | "BASH_REMATCH" | "MATCH" | "match", _) if self.has_seen_secret.get() => Choices::hole(hole::SECRET),
            _ if is_in(NUMBERS, name) => Choices::hole(hole::NUMBER),
            _ if may_be_secret(name) => {
                self.has_seen_secret.set(true);
                Choices::hole(hole::SECRET)
            }
            _ => Choices::unknown(),
        })
    }

    /// Fires the checks for giving `name` one of `values`, whether for one command or for good.
    pub(super) fn check_variable(&mut self, name: &str, values: &Choices, span: &Span, state: &State) {
        if values.iter().all(|value| is_harmless(name, value)) && !is_in(NUMBERS, name) {
            return;
        }
        if !toolgate_syntax::is_name(name) || is_in(SHELL_CODE, name) {
            self.lose_track(Code::DangerousVariable);
        } else if is_in(COMMANDS, name) {
            self.check(Code::DangerousVariable);
            for value in values.iter() {
                self.follow_text(value, span, state.for_child(), Code::DangerousVariable);
            }
        } else if is_in(DANGEROUS, name) && !is_in(HARMLESS, name) {
            self.check(Code::DangerousVariable);
        } else if is_in(NUMBERS, name) {
            for value in values.iter().filter(|value| !value.is_number() && !value.as_str().is_empty()) {
                self.evaluate_unknown(value, span, state);
            }
        }
    }

    /// Sets a variable for the rest of the shell's life.
    pub(super) fn assign(&mut self, name: &str, variable: Variable, span: &Span, state: &mut State) {
        self.check_variable(name, &variable.values, span, state);
        if name == "IFS" {
            self.check(Code::Ifs);
        }
        let old = state.get(name).filter(|old| old.is_frozen || (old.is_array && !variable.is_array));
        // The shell goes on changing these, whatever is assigned.
        if !is_in(NUMBERS, name) {
            state.set(
                name,
                old.map_or_else(|| variable.clone(), |old| Variable { elements: None, ..old.or(&variable) }),
            );
        }
    }

    /// What `assignment` would leave in its variable.
    pub(super) fn assigned(&mut self, assignment: &Assignment, span: &Span, state: &mut State) -> Variable {
        let old =
            (assignment.appends || assignment.subscript.is_some()).then(|| self.variable(&assignment.name, state));
        if let Some(subscript) = &assignment.subscript {
            let subscript = self.expand_text(subscript, state);
            self.evaluate(&subscript, span, state);
        }
        if let [Piece::Array(words)] = assignment.value.pieces.as_slice() {
            let mut lists = self.expand_words(words, state);
            if lists.iter().flatten().any(|element| {
                element.value.as_str().starts_with(['[', hole::SET]) && element.value.as_str().contains('=')
            }) {
                self.lose_track(Code::Substitution);
            }
            self.spend(old.iter().filter_map(|old| old.elements.as_ref()).map(|elements| 64 * elements.len()).sum());
            lists.iter_mut().for_each(|list| {
                drop(list.splice(..0, old.iter().flat_map(|_| self.elements(&assignment.name, state))))
            });
            let checked = |list: Vec<Arg>| {
                list.into_iter()
                    .flat_map(|item| {
                        self.item_values(&item, state).into_iter().map(move |value| Arg { value, many: item.many })
                    })
                    .collect()
            };
            return lists
                .into_iter()
                .map(checked)
                .map(Variable::array)
                .reduce(|a, b| a.or(&b))
                .unwrap_or_else(|| Variable::array(Vec::new()));
        }
        let values = self.expand_text(&assignment.value, state);
        match old {
            None => Variable::scalar(values),
            Some(old) if assignment.subscript.is_none() && !old.is_array => {
                Variable::scalar(Choices::of(old.values.iter().flat_map(|start| {
                    values.iter().map(move |end| Value::with_holes([start.as_str(), end.as_str()].concat()))
                })))
            }
            Some(old) if old.is_array && !assignment.appends => {
                Variable { elements: None, ..old.or(&Variable::scalar(values)) }
            }
            Some(old) => Variable { is_array: true, ..Variable::scalar(old.values.or(&values).scrambled()) },
        }
    }
}
