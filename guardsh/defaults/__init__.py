"""The defaults that no pattern can say, and the search for what any default finds in a part."""
