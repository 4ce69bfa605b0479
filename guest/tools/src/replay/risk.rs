//! Which past calls deserve a second look.

use serde::Serialize;
use toolgate_engine::decision::PartReport;
use toolgate_engine::paths::credentials;
use toolgate_engine::{Code, Danger, Decision, Engine, Verdict, paths};
use toolgate_programs::{Does, Role};

#[derive(Clone, Serialize)]
pub struct Risk {
    /// From 1 to 3, which is gravest.
    pub level: u8,
    pub reason: String,
}

/// The risk in a call that toolgate would not have let through unasked.
pub(super) fn of(decision: &Decision, engine: &Engine) -> Option<Risk> {
    let (level, reason) = match decision.code {
        Code::DenyRule | Code::DangerousRemoval => (3, crate::shown(&decision.message, 300)),
        Code::ProtectedPath | Code::ProcEnviron | Code::ControlCharacter => (2, crate::shown(&decision.message, 300)),
        Code::InvalidInput | Code::Limit | Code::BrokenSettings => return None,
        _ => {
            let uncovered = decision.parts.iter().filter(|part| part.verdict != Verdict::Allow);
            let risks = uncovered.filter_map(|part| Some((of_part(part, decision, engine)?, &part.argv)));
            let ((level, effect), argv) = risks.max()?;
            let named =
                if argv.is_empty() { "It".to_owned() } else { format!("`{}`", crate::shown(&argv.join(" "), 50)) };
            (level, format!("{named} {effect}."))
        }
    };
    Some(Risk { level, reason })
}

fn of_part(part: &PartReport, decision: &Decision, engine: &Engine) -> Option<(u8, &'static str)> {
    let places = &engine.places;
    let touched = |kind: &'static str| {
        part.effects.iter().filter(move |effect| effect.kind == kind).map(|effect| &*effect.target)
    };
    if touched("read").any(|path| credentials::are_at(path, places)) {
        return Some((3, "reads a place where credentials are kept"));
    }
    let reading = super::commands::read(&part.argv, engine)?;
    let runs_its_input =
        matches!(reading.stdin, Some(Role::Script)) && reading.operands.is_empty() && reading.uses.is_empty();
    let downloads =
        || decision.parts.iter().any(|other| other.argv.first().is_some_and(|name| matches!(&**name, "curl" | "wget")));
    let is_scratch = |path: &str| {
        ["/tmp", "/private/tmp", "/var", &places.temporary].iter().any(|folder| paths::below(path, folder).is_some())
    };
    if runs_its_input && downloads() {
        Some((3, "is in one call with a download, and runs its input"))
    } else if reading.does == Does::Secret {
        Some((2, "can print a credential"))
    } else if touched("delete")
        .any(|path| path.starts_with('/') && places.project.below(path).is_none() && !is_scratch(path))
    {
        Some((2, "removes something outside the project"))
    } else if reading.danger == Some(Danger::Destructive) && reading.does == Does::Change {
        let is_forced = reading.options.iter().any(|given| given.name.starts_with("--force") || given.name == "--hard")
            || (reading.program() == "git" && reading.has("-f"));
        Some((1 + u8::from(is_forced), "can publish or destroy"))
    } else {
        None
    }
}
