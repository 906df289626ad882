"""How programs read their words: subcommands, flags, operands, and the commands that wrappers run."""
