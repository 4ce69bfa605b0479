//! What happens after an ask: permission hooks, the classifier and the sandbox profile.
