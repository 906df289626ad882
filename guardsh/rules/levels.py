"""How surely a part matches a pattern."""

NO = 0
IF_SPLIT = 1  # known text says no, but an unquoted unknown may add words that say yes
MAYBE = 2  # an unknown word would have to be a flag, a subcommand or several words
LIKELY = 3  # all is there for certain but an operand or a value
YES = 4
