"""Telling the links that a rename has rewritten, ours or Obsidian's, from words that somebody changed."""

from collections import defaultdict
from collections.abc import Sequence
from operator import eq

from hive_desktop.notes.links import Link
from hive_desktop.notes.relinking import spelled
from hive_desktop.notes.summary import summarize
from hive_desktop.text.view import Splice, spliced
from hive_desktop.vault import paths


def with_links_as_now(
    path: str, before: str, after: str, current: str, moves: Sequence[tuple[str, str]]
) -> tuple[str, str]:
    """`before` and `after`, with their links to files that have moved since spelt as `current` spells them."""
    if not moves:
        return before, after
    then, now = (summarize(path, text).links for text in (after, current))
    old_targets, new_targets = ({link.target for link in links} for links in (then, now))
    fresh: defaultdict[str, dict[tuple[str, str], Link]] = defaultdict(dict)
    for link in now:
        if link.target not in old_targets:
            fresh[_name(link.target)][link.target, link.form] = link
    later_names = defaultdict(set)
    for old, new in moves:
        later_names[_name(old)].add(_name(new))

    def successor(link: Link) -> str:
        """Of the new links that may lead to the same file, the one that is written most like it."""
        names = sorted(_reachable(_name(link.target), later_names))
        rivals = [rival for name in names for rival in fresh[name].values()]
        return max(rivals, key=lambda rival: tuple(map(eq, _style(rival), _style(link))), default=link).target

    vanished = {(link.target, link.form): link for link in then if link.target not in new_targets}
    respelt = {key: target for key, link in vanished.items() if (target := successor(link)) != link.target}

    def rewritten(text: str) -> str:
        links = ((link, respelt.get((link.target, link.form))) for link in summarize(path, text).links)
        return spliced(text, (Splice(link.start, link.end, spelled(link, new)) for link, new in links if new))

    return (rewritten(before), rewritten(after)) if respelt else (before, after)


def _style(link: Link) -> tuple[object, ...]:
    return link.form, paths.is_note(link.target), "/" in link.target


def _name(target: str) -> str:
    return paths.name_key(target.rpartition("/")[2]).removesuffix(".md")


def _reachable(name: str, later_names: dict[str, set[str]]) -> set[str]:
    """With the name itself, since a move can leave it as it is and change the folders in a link."""
    found, waiting = set[str](), {name}
    while waiting:
        found |= waiting
        waiting = {later for each in waiting for later in later_names.get(each, ())} - found
    return found
