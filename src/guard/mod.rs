//! The hook: one event on stdin, one decision on stdout.

mod checkout;
mod embedded;
mod gate_files;
mod judgement;
mod paths;
mod reload;
mod session;
mod watchdog;

use std::io::{self, Read, Write};
use std::process::ExitCode;
use std::time::Instant;

pub use judgement::{Concern, Subject};
pub use session::Session;

use crate::claude::event::{Answer, BLOCK, Event, EventKind};
use crate::limits;

pub fn run() -> ExitCode {
    watchdog::start(limits::GUARD_TIME);
    match respond() {
        Ok(()) => ExitCode::SUCCESS,
        Err(refusal) => {
            _ = writeln!(io::stderr(), "skill-audit: {refusal}");
            ExitCode::from(BLOCK)
        }
    }
}

/// An error stops whatever the event was about.
fn respond() -> Result<(), String> {
    let event = read_event().map_err(|why| format!("the hook event could not be read, so it was stopped: {why}"))?;
    let answer = match event.kind {
        EventKind::Other => Answer::Pass,
        EventKind::Reload => return reload::check(&Session::of_hook(event.cwd)?),
        EventKind::Action(action, prompting) => {
            let mut deadline = None;
            Session::of_hook(event.cwd)?.judge(&action, prompting).answer(|approval, effect| {
                let deadline = deadline.get_or_insert_with(|| {
                    watchdog::restart(limits::APPROVAL_TIME + limits::GUARD_TIME / 2);
                    Instant::now() + limits::APPROVAL_TIME
                });
                approval.check(effect, *deadline)
            })
        }
    };
    let Some(json) = answer.to_json() else { return Ok(()) };
    io::stdout().write_all((json + "\n").as_bytes()).map_err(|error| format!("could not answer: {error}"))
}

fn read_event() -> Result<Event, Box<dyn std::error::Error>> {
    let mut json = Vec::with_capacity(4096);
    io::stdin().take(limits::EVENT_BYTES as u64 + 1).read_to_end(&mut json)?;
    match json.len() {
        0 => Err("stdin was empty, and `skill-audit guard` expects Claude Code's JSON there".into()),
        1..=limits::EVENT_BYTES => Ok(Event::parse(&json)?),
        _ => {
            // A client that cannot finish writing may take the hook for broken, and run the call.
            io::copy(&mut io::stdin(), &mut io::sink())?;
            Err(format!("it is larger than the limit of {} MiB", limits::EVENT_BYTES >> 20).into())
        }
    }
}
