"""Keeping other tools off a project's SDD record, or an agent could open a gate by writing a file."""

from hive_desktop.base.errors import Forbidden
from hive_desktop.calls.call import Call
from hive_desktop.formats import related, sdd
from hive_desktop.notes import frontmatter
from hive_desktop.state.journal import Intent
from hive_desktop.text.encoding import decode
from hive_desktop.vault.replacing import Edit


def only_sdd_tools_write_steps(call: Call, edit: Edit, intent: Intent) -> None:
    if not sdd.is_own_path(edit.path):
        return
    # A move or an undo may update a note's links. Only its other properties decide a gate.
    keeps_properties = edit.before and edit.after and _deciding(edit.before) == _deciding(edit.after)
    if not (keeps_properties and (intent.moved_from or intent.undoes)):
        raise Forbidden(
            f"'{edit.path}' is part of a project's SDD record, which only the SDD tools change.",
            "Use vault_sdd_phase and vault_qa_checkpoint.",
            for_people=f"'{edit.path}' records a project's SDD phases, so it cannot be changed from here.",
        )


def _deciding(data: bytes) -> dict[str, object]:
    properties = frontmatter.parse(decode(data)).properties
    return {name: value for name, value in properties.items() if name != related.PROPERTY}
