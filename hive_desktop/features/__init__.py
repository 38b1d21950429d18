"""What the product can do: one package a feature, with its operations and their replies."""
