//! The thread that makes running guests look at their time limit.

use crate::Runtime;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread::{self, Thread};
use wasmtime::Engine;

/// Ticks while any call is running, sleeps otherwise, and ends when dropped.
pub(crate) struct Ticker {
    thread: Thread,
    running_calls: Option<Arc<AtomicUsize>>,
}

/// Keeps the ticker awake.
pub(crate) struct RunningCall<'a>(&'a AtomicUsize);

impl Ticker {
    pub fn start(engine: Engine) -> std::io::Result<Self> {
        let running_calls = Arc::new(AtomicUsize::new(0));
        let calls = Arc::downgrade(&running_calls);
        let thread = thread::Builder::new().name("toolgate-ticker".into()).spawn(move || {
            while let Some(running) = calls.upgrade().map(|calls| calls.load(SeqCst)) {
                if running == 0 {
                    thread::park();
                }
                thread::sleep(Runtime::TICK);
                engine.increment_epoch();
            }
        })?;
        Ok(Self { thread: thread.thread().clone(), running_calls: Some(running_calls) })
    }

    pub fn enter(&self) -> Option<RunningCall<'_>> {
        let running_calls = self.running_calls.as_deref()?;
        running_calls.fetch_add(1, SeqCst);
        self.thread.unpark();
        Some(RunningCall(running_calls))
    }
}

impl Drop for RunningCall<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        // Released first, so that the woken thread finds it gone.
        self.running_calls = None;
        self.thread.unpark();
    }
}
