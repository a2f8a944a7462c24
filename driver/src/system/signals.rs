//! When a signal ends the compiler, stops the linker and removes what is temporary or half written.

use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};
use signal_hook::iterator::Signals;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Mutex, MutexGuard, PoisonError};

#[derive(Default)]
pub struct Unfinished {
    paths: Vec<PathBuf>,
    child: Option<Pid>,
}

static UNFINISHED: Mutex<Unfinished> = Mutex::new(Unfinished { paths: Vec::new(), child: None });

/// A signal waits while this is held, so a file can be made and listed as one step. After a signal it never returns.
pub fn unfinished() -> MutexGuard<'static, Unfinished> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Unfinished {
    pub fn add(&mut self, path: &Path) {
        self.paths.push(path.to_owned());
    }

    pub fn forget(&mut self, path: &Path) {
        self.paths.retain(|listed| listed != path);
    }
}

/// Catches the signals that end a process, except those that the caller chose to ignore, as `nohup` does.
pub fn catch() -> io::Result<Signals> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    let is_wanted = |signal: &i32| ignored.unwrap_or(0) >> (signal - 1) & 1 == 0;
    Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ].into_iter().filter(is_wanted))
}

/// Returns only if `signals` is closed before one comes.
pub fn clean_up_on(signals: &mut Signals, release: fn()) {
    // With `SIGXFSZ` caught, a write past the size limit fails like any other, and is reported.
    let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) else { return };
    let unfinished = unfinished();
    if let Some(child) = unfinished.child {
        // Whatever fails here, the signal must still have its effect.
        let _ = kill_process(child, Signal::KILL).and_then(|()| waitpid(Some(child), WaitOptions::empty()));
    }
    for path in &unfinished.paths {
        let _ = std::fs::remove_file(path).or_else(|_| std::fs::remove_dir_all(path));
    }
    release();
    let _ = signal_hook::low_level::emulate_default_handler(signal);
}

/// Runs a program that must not outlive the compiler. It captures only the streams that `command` pipes.
pub fn run(command: &mut Command) -> io::Result<Output> {
    let child = {
        let mut unfinished = unfinished();
        let child = command.spawn()?;
        unfinished.child = Some(Pid::from_child(&child));
        child
    };
    let output = child.wait_with_output();
    unfinished().child = None;
    output
}
