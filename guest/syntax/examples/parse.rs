//! Reads one JSON string a line, and prints `ok` or `error` for each: what `bash -n` would say.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for line in std::io::stdin().lines() {
        let command: String = serde_json::from_str(&line?)?;
        println!("{}", if toolgate_syntax::parse(&command, 0).error.is_none() { "ok" } else { "error" });
    }
    Ok(())
}
