"""Replies of vault_list and vault_query."""

from hive_desktop.base.plurals import plural
from hive_desktop.operations.listing import Listing
from hive_desktop.operations.reading import Page
from hive_desktop.server.replies.text import metadata, render, truncated


@render.register
def _page(page: Page) -> str:
    text = f"**Metadata:** {metadata(page.properties)}\n\n{page.text}" if page.properties else page.text
    if page.next_offset is None:
        return text
    return text.removesuffix("\n") + truncated(page.remaining_lines, f"Go on with offset={page.next_offset}.")


@render.register
def _listing(listing: Listing) -> str:
    if listing.title is None:
        rows = [
            f"- **{row.label}** — {row.notes} files, shortcuts: {', '.join(row.shortcuts) or 'none'}"
            for row in listing.projects
        ]
        lines = ["# Vault Projects", "", *(rows or ["No projects found."])]
        if listing.root_notes:
            lines += ["", f"The vault root has {plural(listing.root_notes, 'note')}; project='.' lists them."]
    else:
        rows = [f"- {entry}" for entry in listing.entries]
        lines = [f"# Files: {listing.title}", "", *(rows or ["No files found."])]
    text = "\n".join(lines)
    if listing.next_offset is None:
        return text
    return text + truncated(listing.total - listing.next_offset, f"Go on with offset={listing.next_offset}.")
