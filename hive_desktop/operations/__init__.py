"""What can be done to a vault, one module per feature, behind one dispatcher."""
