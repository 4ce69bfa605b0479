//! Rules, paths, shell analysis and the order of a decision.
