"""The link graph, and moving a file together with its links."""
