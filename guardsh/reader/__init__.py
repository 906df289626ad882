"""Tree to parts: expansion, variables, the working directory, wrappers, feeders and redirections."""
