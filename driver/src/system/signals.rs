//! When a signal ends the compiler, stops the linker and removes what is temporary or half written.
//!
//! A thread waits for the signals, from when there is first something to clean up or another thread. Most compilations have
//! neither, and only hold signals back while they write a file.

// The standard library can neither ask what a signal does nor block one.
#![allow(unsafe_code)]

use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};
use signal_hook::iterator::{Handle, Signals};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::JoinHandle;

const ENDING: [i32; 5] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU];

/// The thread, and the means to end its wait.
type Watcher = (Handle, JoinHandle<()>);

static WATCHER: OnceLock<Mutex<Option<Watcher>>> = OnceLock::new();
static LAST_ACT: OnceLock<fn()> = OnceLock::new();

#[derive(Default)]
pub struct Unfinished {
    paths: Vec<PathBuf>,
    child: Option<Pid>,
}

static UNFINISHED: Mutex<Unfinished> = Mutex::new(Unfinished { paths: Vec::new(), child: None });

/// A signal waits while this is held, so a file can be made and listed as one step. After a signal it never returns.
pub fn unfinished() -> MutexGuard<'static, Unfinished> {
    watch();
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

/// A signal waits until `step` is done.
pub fn without_interruption<R>(step: impl FnOnce() -> R) -> R {
    if WATCHER.get().is_some() {
        let _held = unfinished();
        return step();
    }
    // SAFETY: a set of zeros is valid, and the calls touch only these two sets and the mask of the process's one thread.
    unsafe {
        let (mut blocked, mut usual) = (std::mem::zeroed(), std::mem::zeroed());
        ENDING.into_iter().for_each(|signal| _ = libc::sigaddset(&mut blocked, signal));
        libc::pthread_sigmask(libc::SIG_BLOCK, &blocked, &mut usual);
        let result = step();
        libc::pthread_sigmask(libc::SIG_SETMASK, &usual, std::ptr::null_mut());
        result
    }
}

/// The caller may have chosen so, as `nohup` does.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: an action of zeros is valid, and without a new one the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// With `SIGXFSZ` caught, a write past the size limit fails like any other, and is reported.
pub fn survive_size_limit() {
    extern "C" fn nothing(_: i32) {}
    if !is_ignored(SIGXFSZ) {
        // SAFETY: the handler does nothing.
        unsafe { libc::signal(SIGXFSZ, nothing as extern "C" fn(i32) as libc::sighandler_t) };
    }
}

/// Names what must be done last, if a signal that is being watched for ends the process.
pub fn before_dying(act: fn()) {
    LAST_ACT.get_or_init(|| act);
}

/// It must be called before any other thread starts. Where no thread can be had, the signals keep their usual effect.
pub fn watch() {
    WATCHER.get_or_init(|| {
        let start = || {
            let mut signals = Signals::new([0; 0]).ok()?;
            let handle = signals.handle();
            let wait = move || signals.forever().next().into_iter().for_each(clean_up_and_die);
            let thread = std::thread::Builder::new().spawn(wait).ok()?;
            ENDING.into_iter().filter(|&signal| !is_ignored(signal)).for_each(|signal| _ = handle.add_signal(signal));
            Some((handle, thread))
        };
        Mutex::new(start())
    });
}

/// Does not return if a signal is being dealt with.
pub fn stop_watching() {
    if let Some((handle, thread)) = WATCHER.get().and_then(|watcher| watcher.lock().ok()?.take()) {
        handle.close();
        let _ = thread.join();
    }
}

fn clean_up_and_die(signal: i32) {
    let unfinished = unfinished();
    if let Some(child) = unfinished.child {
        // Whatever fails here, the signal must still have its effect.
        let _ = kill_process(child, Signal::KILL).and_then(|()| waitpid(Some(child), WaitOptions::empty()));
    }
    for path in &unfinished.paths {
        let _ = std::fs::remove_file(path).or_else(|_| std::fs::remove_dir_all(path));
    }
    LAST_ACT.get().inspect(|act| act());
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
