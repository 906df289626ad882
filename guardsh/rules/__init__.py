"""Patterns, and how they are compared with parts."""
