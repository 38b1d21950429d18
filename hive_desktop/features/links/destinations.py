"""The new path that a move's `to` means."""

import re
from pathlib import PurePosixPath

from hive_desktop.base.errors import Conflict, Invalid
from hive_desktop.calls.call import Call
from hive_desktop.calls.views.files import Place
from hive_desktop.index.parsing import has_text
from hive_desktop.vault import paths
from hive_desktop.vault.projects import ROOT

_BY_NAME = re.compile(r"\s*\[\[(.*)\]\]\s*")
_SLASHES = ("/", "\\")


def destination(call: Call, source: Place, path: str, to: str) -> str:
    """`path` is the source as the caller wrote it."""
    files, old = call.files, source.path
    is_folder = files.is_folder(old)
    project = source.project
    if by_name := _BY_NAME.fullmatch(to):
        to = by_name[1].strip()
        project, to = ROOT, to if "/" in to or not to else paths.join(paths.parent(old), to)
    elif not is_folder and call.is_reference(project, to):  # such as `daily:today`
        project, to = ROOT, call.place(project, to).path
    if not to.strip():
        raise Invalid("to is empty.", "Give the new path, or a folder.")
    old_name = PurePosixPath(old).name
    folder, _, name = paths.clean(to).rpartition("/")
    asked = call.place(project, to, is_folder=True).path

    # A name with no extension means the folder of that name, if there is one.
    goes_into = to.endswith(_SLASHES) or files.is_folder(asked)
    if is_folder and name:
        # `Trip` to `Archive/Trip/`, `Trip/` to `Journey/` and `trip` to `Trip` each give the folder's own new path.
        is_renamed = path.endswith(_SLASHES) and not files.is_folder(asked)
        goes_into &= not (is_renamed or paths.name_key(name) == paths.name_key(old_name))
    if goes_into and (to.endswith(_SLASHES) or not by_name):
        new = paths.join(asked, old_name)
    else:
        parent = call.place(project, folder, is_folder=True).path
        new = paths.join(parent, name if is_folder else _with_extension(name, PurePosixPath(old).suffix))
    _check(call, old, new, "folder" if is_folder else "file")
    return new


def _check(call: Call, old: str, new: str, kind: str) -> None:
    files = call.files
    files.check_write(new)
    if new == old and (proposed := call.path_as_proposed(old)) != old:
        raise Invalid(
            f"The {kind} is still '{old}': your move to '{proposed}' waits for the owner's review.",
            "To keep it where it is, ask the owner to reject that proposal.",
        )
    if new == old:
        raise Invalid(f"'{new}' is where the {kind} already is.")
    if (taken := call.locator.spelling(new, is_folder=True)) != old and files.is_taken(taken):
        hint = "Choose another name." if kind == "file" else "Choose another name, or move what is in it."
        raise Conflict(f"'{taken}' already exists, and a move never overwrites.", hint)
    if blocking := [
        each for each in paths.folders_above(new) if files.stat(each) and not files.is_folder(each)
    ]:
        raise Conflict(
            f"'{new}' cannot be made: a file is in the way, '{blocking[0]}'.", "Choose another path."
        )
    if (name := PurePosixPath(new).name) != PurePosixPath(old).name:
        paths.check_new_name(name)
    files.check_new_names(paths.parent(new))


def _with_extension(name: str, extension: str) -> str:
    given = PurePosixPath(name).suffix.lower()
    if given == extension.lower():
        return name
    if not paths.extension(name):
        return name + extension
    if has_text(given) or has_text(extension):
        raise Invalid(f"'{name}' would change the kind of file.", f"Did you mean '{name}{extension}'?")
    return name
