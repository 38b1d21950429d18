"""Runs schemathesis against a scratch resident's own OpenAPI document: `python -m tests.fuzz.rest_api [options]`.

Operations that can reach outside the scratch folder are left out. Set SCHEMATHESIS if it is not on the PATH.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from hive_desktop.base import locations
from hive_desktop.features.catalog import registry
from tests.support.sandbox import Sandbox, scratch_environment

_NAMES_A_PLACE_OUTSIDE = {"source", "folder"}
_USES_THE_COMPUTER = ("install_hook", "hook_status", "set_worker_key")
_CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def confined(document):
    left_out = {
        found.description
        for found in registry.operations.values()
        if found.open_world
        or found.name in _USES_THE_COMPUTER
        or _NAMES_A_PLACE_OUTSIDE & set(found.input_type.model_fields)
    }
    for methods in document["paths"].values():
        for method, described in list(methods.items()):
            if described["description"] in left_out:
                del methods[method]
            elif body := described.get("requestBody"):
                _aim_at_the_vault(body["content"]["application/json"]["schema"]["properties"])
    return document


def _aim_at_the_vault(fields):
    """Random names alone would be refused before they reached anything."""
    known = {
        "project": ["", "recipe-box", "weather-station"],
        "path": ["Welcome.md", "11-tasks.md", "new.md"],
    }
    for name in known.keys() & fields.keys():
        fields[name] = {"anyOf": [{"enum": known[name]}, fields[name]]}


def main(folder, options):
    with Sandbox(folder) as box:
        shutil.copytree(locations.bundled("assets", "sample-vault"), box.root, dirs_exist_ok=True)
        box.init_git()
        box.commit_all()
        box.serve()
        key = {"x-admin-key": box.admin_key}
        document = confined(box.http("").get("/openapi.json", headers=key).raise_for_status().json())
        (folder / "openapi.json").write_text(json.dumps(document))
        command = [os.environ.get("SCHEMATHESIS", "schemathesis"), "run", "openapi.json", "--checks", _CHECKS]
        command += ["--url", box.status()["url"], "--header", f"x-admin-key: {box.admin_key}"]
        command += ["--max-redirects", "0", "--generation-with-security-parameters", "false", *options]
        code = subprocess.run(command, cwd=folder, env=os.environ | {"NO_PROXY": "127.0.0.1"}).returncode
        log = (box.home / "hive.log").read_text()
        print(log if "Traceback" in log else "The resident's log holds no traceback.")
        return code or "Traceback" in log


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        environment = scratch_environment(Path(scratch))
        os.environ.clear()
        os.environ.update(environment)
        sys.exit(main(Path(scratch).resolve(), sys.argv[1:]))
