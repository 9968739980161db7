//! Models are drawn by a second process, so that one that runs out of memory or time costs only itself.
//!
//! The worker reads a line of JSON for each model. It answers on standard error, among its messages,
//! with lines that no message can be, because they start with a control character.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStderr, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};

use crate::inputs::Input;
use crate::{interrupt, terminal};

const SUCCEEDED: &str = "\u{6}";
const FAILED: &str = "\u{15}";
const TIMED_OUT: &str = "\u{18}";
/// How Rust's standard library starts its last words.
const OUT_OF_MEMORY: &str = "memory allocation of ";

/// The worker's standard input. It stops when that closes.
static JOBS: Mutex<Option<ChildStdin>> = Mutex::new(None);
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

fn jobs() -> MutexGuard<'static, Option<ChildStdin>> {
    JOBS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Has a worker finish the file that it is writing, and stop.
pub fn interrupt() {
    IS_INTERRUPTED.store(true, SeqCst);
    jobs().take();
}

/// The worker's side. It answers once for being ready, and then for each model.
pub fn serve(timeout: Option<Duration>, mut render: impl FnMut(&Input) -> Result<()>) -> Result<()> {
    let (sender, lines) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        std::io::stdin().lines().map_while(Result::ok).for_each(|line| drop(sender.send(line)));
        // The other process has finished, or has been killed.
        let _finished = interrupt::defer();
        std::process::exit(0)
    })?;
    writeln!(std::io::stderr(), "{SUCCEEDED}")?;
    for line in lines {
        let (path, relative): (OsString, OsString) = serde_json::from_str(&line)?;
        let watchdog = timeout.map(start_watchdog).transpose()?;
        let result =
            render(&Input { path: path.into(), relative: relative.into() }).inspect_err(terminal::report);
        if let Some((finished, thread)) = watchdog {
            drop(finished);
            let _ = thread.join();
        }
        writeln!(std::io::stderr(), "{}", if result.is_ok() { SUCCEEDED } else { FAILED })?;
    }
    Ok(())
}

/// Ends the process unless the sender is dropped in time. That also stops a loader, an encoder or a GPU.
fn start_watchdog(timeout: Duration) -> std::io::Result<(mpsc::Sender<()>, JoinHandle<()>)> {
    let (finished, receiver) = mpsc::channel();
    let watch = move || {
        if receiver.recv_timeout(timeout) == Err(mpsc::RecvTimeoutError::Timeout) {
            let _whole = interrupt::defer();
            let _ = writeln!(std::io::stderr(), "{TIMED_OUT}");
            std::process::exit(1);
        }
    };
    Ok((finished, std::thread::Builder::new().spawn(watch)?))
}

/// The other side.
pub struct Worker {
    process: Child,
    messages: BufReader<ChildStderr>,
    deferred: Option<MutexGuard<'static, ()>>,
}

impl Worker {
    /// Runs this command again, as a worker. Nothing if that has said why it cannot start.
    pub fn start(say: impl Fn(&str)) -> Result<Option<Self>> {
        let deferred = Some(interrupt::defer());
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["render", "--worker"]).args(std::env::args_os().skip(2));
        let mut process = command
            .stdin(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .context("no worker could be started")?;
        let messages = BufReader::new(process.stderr.take().expect("it is piped"));
        *jobs() = process.stdin.take();
        let mut worker = Self { process, messages, deferred };
        match worker.answer(say) {
            Err(_) if worker.process.wait()?.code() == Some(1) => Ok(None),
            result => result.map(|_| Some(worker)),
        }
    }

    /// Whether the model's files were written. After an error the worker is gone.
    pub fn render(&mut self, input: &Input, say: impl Fn(&str)) -> Result<bool> {
        let line = serde_json::to_string(&(input.path.as_os_str(), input.relative.as_os_str()))? + "\n";
        // If it has died, the answer tells how.
        let _ = jobs().as_mut().map(|jobs| jobs.write_all(line.as_bytes()));
        self.answer(say).with_context(|| input.path.display().to_string())
    }

    fn answer(&mut self, say: impl Fn(&str)) -> Result<bool> {
        let mut is_out_of_memory = false;
        if IS_INTERRUPTED.load(SeqCst) {
            interrupt();
        }
        for line in (&mut self.messages).split(b'\n') {
            match &*String::from_utf8_lossy(&line?) {
                SUCCEEDED => return Ok(true),
                FAILED => return Ok(false),
                TIMED_OUT => bail!("it took longer than --timeout allows"),
                line if is_out_of_memory || line.starts_with(OUT_OF_MEMORY) => is_out_of_memory = true,
                line => say(line),
            }
        }
        let status = self.stop()?;
        Err(match is_out_of_memory {
            true => anyhow!("there is not enough memory for it"),
            false if status.code().is_none() => {
                anyhow!("drawing it was stopped by {status}, perhaps for lack of memory")
            }
            false => anyhow!("drawing it ended with {status}"),
        })
    }

    fn stop(&mut self) -> std::io::Result<ExitStatus> {
        jobs().take();
        let status = self.process.wait();
        self.deferred.take();
        // The signal is about to end this process too.
        while IS_INTERRUPTED.load(SeqCst) {
            std::thread::park();
        }
        status
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // It has answered for all its models, so how it ends does not matter.
        let _ = self.stop();
    }
}
