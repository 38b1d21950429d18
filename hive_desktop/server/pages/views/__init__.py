"""One module for each page, which runs operations and names a template."""
