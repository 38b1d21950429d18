"""The only code that touches `state.db`, which holds what cannot be rebuilt."""
