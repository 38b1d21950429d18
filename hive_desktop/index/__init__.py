"""The only code that touches `index.db`, the disposable search and link index."""
