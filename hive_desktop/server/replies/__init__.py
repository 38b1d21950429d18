"""The text that an agent reads, one module per feature. A result with no renderer goes out as JSON."""
