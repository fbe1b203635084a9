"""Runs one cell inside a sandbox and reports to the kernel."""
