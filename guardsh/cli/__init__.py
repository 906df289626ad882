"""The commands for people. None of this is loaded when guardsh runs as a shell."""
