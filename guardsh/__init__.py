"""A stand-in for an AI agent's shell. `check` judges a command without running it."""

__version__ = "0.1.0"
