"""Calling the memory tools, which answer in JSON."""

import json

from hive_desktop.calls.caller import Caller
from hive_desktop.state.members import Member


def ask(hive, tool, caller=None, /, **arguments):
    return json.loads(hive.call(tool, caller, **arguments))


def save(hive, title="Use WAL", caller=None, /, **arguments):
    arguments = {"project": "alpha", "type": "decision", "content": f"About {title}"} | arguments
    return ask(hive, "vault_save", caller, title=title, **arguments)


def admin():
    return Caller("tester", "admin")


def member(name="ana", team="core", profile="agent", folders=None):
    return Caller("tester", profile, Member(name, team, profile, folders, 0, None, None))


def titles(observations):
    return [observation["title"] for observation in observations]
