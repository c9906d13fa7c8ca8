//! Writes a response to the standard streams. Colour goes only to a terminal that wants it.

use std::io::{self, Write};
use std::process::ExitCode;

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};

use crate::desk::Response;

const LABELS: [(&str, AnsiColor); 4] = [
    ("error:", AnsiColor::Red),
    ("fault:", AnsiColor::Red),
    ("warning:", AnsiColor::Yellow),
    ("hint:", AnsiColor::Cyan),
];

pub fn print(response: &Response) -> ExitCode {
    match write(io::stdout(), &response.out).and(write(io::stderr(), &response.err)) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            // If this fails too, the exit code is all that is left to say it with.
            let _ = writeln!(io::stderr(), "error: cannot write the answer: {cause}");
            ExitCode::from(4)
        }
        _ => ExitCode::from(response.code),
    }
}

fn write(mut stream: impl RawStream, text: &str) -> io::Result<()> {
    if text.is_empty() {
        return Ok(());
    }
    if !stream.is_terminal() || AutoStream::choice(&stream) == ColorChoice::Never {
        return stream.write_all(text.as_bytes()).and_then(|()| stream.flush());
    }
    for line in text.split_inclusive('\n') {
        match LABELS.iter().find(|(label, _)| line.starts_with(label)) {
            Some(&(label, colour)) => {
                let style = Style::new().bold().fg_color(Some(colour.into()));
                write!(stream, "{style}{label}{style:#}{}", &line[label.len()..])?;
            }
            None => stream.write_all(line.as_bytes())?,
        }
    }
    stream.flush()
}
