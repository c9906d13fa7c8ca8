//! `batch`: many writes in one transaction, all or none.

use serde_json::json;

use super::{Pen, Written};
use crate::desk::answer::Answer;
use crate::desk::grammar::AnalystVerb;
use crate::desk::request::{BATCH_LIMIT, Grammar, Parsed};
use crate::error::{Error, ErrorKind, Result};
use crate::protocol::event::OnceKey;
use crate::text::{self, TYPED_LIMIT, counted};

const EXAMPLE: &str =
    r#"write one JSON array of strings a line, such as ["place","r/ROOM:12-15","c/CATEGORY"]"#;
/// More warnings than this would crowd the receipt off an agent's screen.
const WARNINGS_SHOWN: usize = 20;

pub fn apply(
    pen: &mut Pen,
    input: &[u8],
    mut once: Option<OnceKey>,
    grammar: &mut Grammar,
) -> Result<Answer> {
    if input.len() as u64 > BATCH_LIMIT {
        return Err(text::too_large("the batch", BATCH_LIMIT));
    }
    let input = text::decode(input, "the batch")?;
    pen.batch = Some(pen.writer.state().run.events);
    let (mut receipts, mut warnings) = (Vec::new(), Vec::new());
    for (number, line) in (1..).zip(input.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let written = apply_line(pen, line, &mut once, grammar).map_err(|error| {
            let place = format!("nothing was written, since line {number} failed");
            match error.kind() {
                // The batch was called rightly: it is its input that is bad.
                ErrorKind::Usage => Error::refused("bad-batch", &error, error.hint()).at(place),
                _ => error.at(place),
            }
        })?;
        warnings.extend(written.warnings.iter().map(|warning| format!("line {number}: {warning}")));
        receipts.push(written.receipt);
    }
    let (Some(first), Some(last)) = (receipts.first(), receipts.last()) else {
        return Err(Error::refused("empty-text", "the batch is empty", EXAMPLE));
    };
    if warnings.len() > WARNINGS_SHOWN {
        let more = warnings.drain(WARNINGS_SHOWN..).count() as u64;
        warnings.push(format!("and {} besides", counted(more, "warning")));
    }
    let did = format!("wrote a batch of {}", counted(receipts.len() as u64, "line"));
    let counts = json!({"did": did, "writes": receipts.len(), "last": last});
    Ok(Answer::written(first, format!("{did}, through {last}")).with(counts).warning(warnings))
}

/// The batch's own `--once` key goes on its first write that has none.
fn apply_line(
    pen: &mut Pen,
    line: &str,
    once: &mut Option<OnceKey>,
    grammar: &mut Grammar,
) -> Result<Written> {
    let refuse = |message: &str| Error::refused("bad-batch", message, EXAMPLE);
    let args: Vec<String> = serde_json::from_str(line).map_err(|cause| {
        let cause = cause.to_string().replace("at line 1 column", "at column");
        refuse(&format!("it is no JSON array of strings: {cause}{}", text::lookalike_in(line)))
    })?;
    if args.iter().any(|arg| arg.len() as u64 > TYPED_LIMIT) {
        return Err(text::too_large("a text", TYPED_LIMIT));
    }
    let Parsed::Call(call) = grammar.parse(&args)? else { return Err(refuse("it asks for help")) };
    let AnalystVerb::Verb(mut verb) = call.verb else {
        return Err(refuse("`audit` writes nothing"));
    };
    if verb.care().is_some_and(|care| care.dry_run) {
        return Err(Error::refused(
            "bad-batch",
            "one line cannot be a dry run",
            "use `legger batch --dry-run`",
        ));
    }
    if verb.texts().iter().any(|text| *text == "-") {
        return Err(refuse("its text is -, but the batch itself is standard input"));
    }
    let own = verb.care().and_then(|care| care.once.as_deref()).map(OnceKey::of);
    match pen.admit(&verb, own.as_ref())? {
        Some(first) => Ok(first),
        None => pen.write(&verb, own.or_else(|| once.take())),
    }
}
