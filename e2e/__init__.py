"""The real harnesses, wired by `guardsh setup` and driven by a scripted model. Run with `pytest e2e`."""
