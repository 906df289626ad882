"""Text to tree, as bash parses it."""
