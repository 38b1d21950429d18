"""Pure functions over any text: decoding, folding, diffs and patterns."""
