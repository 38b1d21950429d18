"""Hidden, read-only and review folders, and following them when they are renamed or moved.

`entries` reads what was typed. `following` says where each name leads now, for which `tracking`, `survey` and
`searching` find a folder that has gone. `rules` joins the two, `nesting` adds those of other vaults, and `protection`
gives each caller its `Access`. `listing` and `problems` are what the owner is shown.
"""
