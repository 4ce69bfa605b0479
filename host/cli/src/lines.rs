//! Reads requests, one a line or one alone, in bounded memory.

use std::io::{self, BufRead, BufReader, Read};

/// One byte more than the engine accepts in a request, which is all that it needs to refuse one.
const MOST_BYTES: u64 = (64 << 20) + 1;

/// All of `input`, cut to [`MOST_BYTES`].
pub fn whole(mut input: impl Read) -> io::Result<Vec<u8>> {
    let mut request = Vec::with_capacity(2048);
    if input.by_ref().take(MOST_BYTES).read_to_end(&mut request)? as u64 == MOST_BYTES {
        // A harness may treat a closed pipe as a crash of the hook.
        io::copy(&mut input, &mut io::sink())?;
    }
    Ok(request)
}

/// The lines that are not blank, with their numbers and without their endings, each cut to about [`MOST_BYTES`].
pub fn lines(input: impl Read + 'static) -> io::Result<impl Iterator<Item = (usize, io::Result<Vec<u8>>)>> {
    let mut input = BufReader::with_capacity(64 << 10, input);
    // The decoder waits for three bytes, and a program that holds us open may send fewer.
    let mut input: Box<dyn BufRead> = if input.fill_buf()?.first().is_none_or(u8::is_ascii) {
        Box::new(input)
    } else {
        Box::new(crate::input::decoded(input))
    };
    let lines = std::iter::from_fn(move || next_line(&mut input).transpose());
    Ok((1..).zip(lines).filter(|(_, line)| !line.as_ref().is_ok_and(|line| is_blank(line))))
}

fn is_blank(line: &[u8]) -> bool {
    (line.len() as u64) < MOST_BYTES && line.trim_ascii().is_empty()
}

fn next_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    // With room for the carriage return after a request of the largest size.
    if input.take(MOST_BYTES + 1).read_until(b'\n', &mut line)? == 0 {
        return Ok(None);
    }
    if line.pop_if(|last| *last == b'\n').is_some() {
        line.pop_if(|last| *last == b'\r');
    } else if line.len() as u64 > MOST_BYTES {
        input.skip_until(b'\n')?;
    }
    Ok(Some(line))
}
