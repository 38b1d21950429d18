"""Hidden, read-only and review folders, and following them when they are renamed or moved.

`entries` reads what was typed, `following` knows where each name leads now, with `survey` and `searching` to find
a folder that has gone, and `rules` joins the two. `protection` adds the vaults of `nesting`, and gives each caller
its `Access`.
"""
