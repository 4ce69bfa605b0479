use crate::bindings::{Toolgate, ToolgatePre};
use crate::ticker::Ticker;
use crate::{Config, Error, Gate, Host, image};
use std::sync::Arc;
use std::time::Duration;
use wasmtime::component::{HasSelf, Linker};

/// The loaded component. Make one, and make every gate from it. Clones share it, across threads too.
#[derive(Clone)]
pub struct Runtime {
    pub(crate) component: ToolgatePre<Host>,
    pub(crate) ticker: Option<Arc<Ticker>>,
}

impl Runtime {
    /// How often a running call looks at its time limit.
    pub const TICK: Duration = Duration::from_millis(10);

    /// Loads the component, and starts one thread for time limits, which sleeps between calls.
    pub fn new() -> Result<Self, Error> {
        let runtime = Self::without_thread()?;
        let ticker = Ticker::start(runtime.component.engine().clone())
            .map_err(|error| Error::Fault(format!("the timer thread cannot start: {error}")))?;
        Ok(Self { ticker: Some(Arc::new(ticker)), ..runtime })
    }

    /// For a program that has a timer of its own. Time limits hold only if that calls
    /// [`tick`](Self::tick) about every [`TICK`](Self::TICK).
    pub fn without_thread() -> Result<Self, Error> {
        let component = image::component()?;
        let mut linker = Linker::new(component.engine());
        Toolgate::add_to_linker::<_, HasSelf<Host>>(&mut linker, |host| host)?;
        Ok(Self { component: ToolgatePre::new(linker.instantiate_pre(component)?)?, ticker: None })
    }

    /// Makes every running call look at its time limit. It may be called from a signal handler.
    pub fn tick(&self) {
        self.component.engine().increment_epoch();
    }

    /// The interfaces that the component imports, which are all that it can reach.
    pub fn imports(&self) -> Vec<String> {
        let component = self.component.instance_pre().component().component_type();
        component.imports(self.component.engine()).map(|(name, _)| name.to_owned()).collect()
    }

    /// A new gate, which shares nothing with the others but the code.
    pub fn gate(&self, config: Config) -> Result<Gate, Error> {
        Gate::new(self.clone(), config)
    }
}
