"""Measures the figures of the manual and writes its tables. scripts/figures runs it."""
