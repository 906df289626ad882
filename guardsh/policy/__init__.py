"""Finding, validating, compiling and layering policy files."""
