//! PermissionRequest hooks: the user's own programs, which may answer an ask in their place.

mod protocol;
mod selection;

pub use protocol::AddedRule;

use crate::services::{HookCall, Services};
use protocol::Answer;
use serde_json::Value;
use toolgate_engine::rules::Form;
use toolgate_engine::{Code, Decision, Disk, Engine, Failure, Request, Verdict, text};

/// How much of a hook's words go into a message, in bytes.
const LONGEST_QUOTE: usize = 2000;

pub(crate) struct Answered {
    pub decision: Decision,
    pub added_rules: Vec<AddedRule>,
    /// The host has yet to run a hook, so nothing more may be asked of it.
    pub is_pending: bool,
}

impl From<Decision> for Answered {
    fn from(decision: Decision) -> Self {
        Self { decision, added_rules: Vec::new(), is_pending: false }
    }
}

/// Runs the hooks on a call that was `asked` about. One deny is enough. An allow counts only if no
/// other hook failed, since that one might have denied.
pub(crate) fn consult(
    engine: &Engine,
    request: &Request,
    asked: Decision,
    disk: &dyn Disk,
    services: &dyn Services,
) -> Answered {
    let hooks = selection::select(engine, request, disk);
    if hooks.is_empty() {
        return asked.into();
    }
    let event = protocol::event(engine, request, &asked);
    let (mut allowed_in, mut rewritten, mut added_rules, mut failure) = (None, None, Vec::new(), None);
    for hook in hooks {
        let name = format!("A PermissionRequest hook in {}", hook.file);
        let output = hook.call.map_err(Failure::Failed);
        let answer = match output.and_then(|call| services.run_hook(&HookCall { input: event.clone(), ..call })) {
            Ok(output) => protocol::answer(&output, engine),
            Err(Failure::Failed(cause)) => Err(cause),
            Err(Failure::Pending) => return Answered { is_pending: true, ..asked.into() },
        };
        match answer {
            Ok(Answer::Deny(words)) => {
                let reason = words.map_or(".".into(), |words| format!(": {}", text::shorten(&words, LONGEST_QUOTE)));
                return asked.overruled(Verdict::Deny, Code::Hook, format!("{name} denies this call{reason}")).into();
            }
            Ok(Answer::Allow { input, rules }) if hook.may_allow => {
                let input = input.filter(|input| *input != request.tool_input);
                if input.is_some() && rewritten.is_some() && input != rewritten {
                    failure = Some(format!("{name} rewrote the input differently from another."));
                }
                (allowed_in, rewritten) = (allowed_in.or(Some(name)), rewritten.or(input));
                added_rules.extend(rules);
            }
            Ok(_) => {}
            Err(cause) if hook.denies_on_failure => {
                return asked.overruled(Verdict::Deny, Code::Hook, format!("{name} failed: {cause}.")).into();
            }
            Err(cause) => failure = Some(format!("{name} failed: {cause}.")),
        }
    }
    match (failure, allowed_in) {
        (Some(failure), _) => {
            let (code, message) = (asked.code, format!("{} {failure}", asked.message));
            asked.overruled(Verdict::Ask, code, message).into()
        }
        (None, Some(name)) if rules_are_known(engine, request, &asked) => {
            let decision = allow(&name, rewritten, engine, request, asked, disk);
            added_rules.retain(|_| decision.verdict == Verdict::Allow);
            Answered { added_rules, ..decision.into() }
        }
        _ => asked.into(),
    }
}

/// A hook cannot beat a deny rule, so it cannot allow while one may have gone unread.
fn rules_are_known(engine: &Engine, request: &Request, asked: &Decision) -> bool {
    let mut malformed = engine.settings.deny.iter().filter(|rule| matches!(rule.form, Form::Malformed(_)));
    !matches!(asked.code, Code::BrokenSettings | Code::Failure)
        && engine.settings.problems.is_empty()
        && !malformed.any(|rule| rule.governs(&request.tool_name))
}

/// A rewritten input is judged again. The hook's allow then stands only for what no rule or safety check stops.
fn allow(
    name: &str,
    rewritten: Option<Value>,
    engine: &Engine,
    request: &Request,
    asked: Decision,
    disk: &dyn Disk,
) -> Decision {
    let Some(tool_input) = rewritten else {
        return asked.overruled(Verdict::Allow, Code::Hook, format!("{name} allows this call."));
    };
    let request = Request { tool_input, ..request.clone() };
    let mut decision = engine.judge(&request, disk);
    if decision.code.stage() > 6 || decision.code == Code::Interactive {
        decision = decision.overruled(Verdict::Allow, Code::Hook, format!("{name} rewrote this call and allows it."));
    } else {
        let (verdict, code, message) = (decision.verdict, decision.code, decision.message.clone());
        decision = decision.overruled(verdict, code, format!("{name} rewrote this call. {message}"));
    }
    Decision { updated_input: Some(request.tool_input), ..decision }
}
