"""Tries the installed hook under the real clients. docs/harnesses.md says how to run it."""
