"""Judging a tool call for the harnesses that run a command before each."""
