//! What an instance keeps between calls: its configuration, and the settings once they are needed.

use crate::disk::HostDisk;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use toolgate_engine::{Config, Disk, Engine, VirtualDisk};

thread_local! {
    static STATE: RefCell<Option<Rc<State>>> = const { RefCell::new(None) };
}

pub struct State {
    /// Its virtual disk has been moved out, so it is cheap to clone.
    pub config: Config,
    virtual_disk: Option<VirtualDisk>,
    host_disk: HostDisk,
    engine: OnceCell<Rc<Engine>>,
}

impl State {
    /// Replaces the state. After an error there is none, so nothing is judged by the old rules.
    pub fn configure(json: &str) -> Result<(), String> {
        STATE.set(None);
        let mut config = Config::parse(json)?;
        let virtual_disk = config.disk.take();
        STATE.set(Some(Rc::new(Self { config, virtual_disk, host_disk: HostDisk::default(), engine: OnceCell::new() })));
        Ok(())
    }

    pub fn current() -> Result<Rc<Self>, String> {
        STATE.with_borrow(Clone::clone).ok_or_else(|| "the gate is not configured".into())
    }

    pub fn disk(&self) -> &dyn Disk {
        self.virtual_disk.as_ref().map_or(&self.host_disk, |disk| disk)
    }

    pub fn has_virtual_disk(&self) -> bool {
        self.virtual_disk.is_some()
    }

    /// The engine for `config`. Settings of which the host withheld a part are not kept, since it
    /// may have the answer next time.
    pub fn engine(&self) -> Rc<Engine> {
        if let Some(engine) = self.engine.get() {
            return engine.clone();
        }
        self.host_disk.has_failed.set(false);
        let engine = Rc::new(Engine::load(self.config.clone(), self.disk()));
        if self.host_disk.has_failed.get() { engine } else { self.engine.get_or_init(|| engine).clone() }
    }
}

/// Runs `work` on the loaded settings. The error is for a gate that is not configured.
pub fn with_engine<T>(work: impl FnOnce(&Engine, &dyn Disk) -> T) -> Result<T, String> {
    let state = State::current()?;
    Ok(work(&state.engine(), state.disk()))
}
