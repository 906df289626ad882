"""The thorough search for secrets in a command. Whatever it finds, `clues.may_hold_secret` must suspect."""
