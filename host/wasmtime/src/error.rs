/// Why a gate could not be made, or could not do something other than decide.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The component could not start, trapped, or passed one of its [`Limits`](crate::Limits).
    #[error("{0}")]
    Fault(String),
    /// The configuration or an argument was refused.
    #[error("{0}")]
    Invalid(String),
    /// One of the [`Services`](crate::Services) failed.
    #[error("{0}")]
    Service(String),
}

impl From<wasmtime::Error> for Error {
    fn from(error: wasmtime::Error) -> Self {
        Self::Fault(format!("{error:#}"))
    }
}

/// Reads a JSON document that the component returned.
pub(crate) fn from_json<T: serde::de::DeserializeOwned>(json: &str) -> Result<T, Error> {
    serde_json::from_str(json).map_err(|error| Error::Fault(format!("the component's answer is unreadable: {error}")))
}
