//! A bash parser that keeps quoting and spans.
