//! One isolated gate for each plugin, all from one loaded component.

use serde_json::json;
use std::time::Duration;
use toolgate_wasmtime::{Config, Error, Limits, Request, Runtime, Source, Verdict};

fn main() -> Result<(), Error> {
    let runtime = Runtime::new()?;
    let limits = Limits { memory: 32 << 20, time: Duration::from_millis(250) };
    let gate_for = |plugin: &str, allow: &[&str]| {
        let rules = json!({"permissions": {"allow": allow, "deny": ["Bash(git push:*)"]}});
        let config = Config::new(format!("/srv/{plugin}")).home("/home/dev").settings(Source::Flag, rules);
        runtime.gate(config.limits(limits))
    };
    let mut tester = gate_for("tester", &["Bash(npm test:*)"])?;
    let mut reviewer = gate_for("reviewer", &[])?;

    let test = Request::bash("npm test 2>&1 | tail -n 20");
    assert_eq!(tester.check(&test).verdict, Verdict::Allow);
    assert_eq!(tester.check(&Request::bash("git -C . push")).verdict, Verdict::Deny);

    let decision = reviewer.check(&test);
    assert_eq!(decision.verdict, Verdict::Ask);
    println!("{}", decision.message);

    // The person answered "always".
    reviewer.allow_for_session(decision.suggestions)?;
    assert_eq!(reviewer.check(&test).verdict, Verdict::Allow);
    Ok(())
}

#[test]
fn runs() -> Result<(), Error> {
    main()
}
