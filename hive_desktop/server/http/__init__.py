"""The HTTP application, its credentials and its middleware."""
