"""Bash as the oracle: whatever bash runs, the reader must have seen. Run `python -m oracle --help`."""
