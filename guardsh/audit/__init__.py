"""The record of decisions, and the removal of secrets from it."""
