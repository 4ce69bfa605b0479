"""Holds toolgate's decisions against what real shells do. See docs/soundness.md."""
