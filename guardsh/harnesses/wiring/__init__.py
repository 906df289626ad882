"""Putting guardsh under a harness, and taking it out again."""
