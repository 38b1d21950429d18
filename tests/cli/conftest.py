import io
import json
import os
import sys
from dataclasses import dataclass

import pytest

from hive_desktop.cli.main import main
from tests.support.sandbox import Sandbox
from tests.support.scratch import ScratchVault


@dataclass
class Finished:
    code: int
    out: str
    errors: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(scope="package")
def resident(tmp_path_factory):
    """Whichever command runs first starts the resident that the others share."""
    with Sandbox(tmp_path_factory.mktemp("cli").resolve()) as box:
        yield box


@pytest.fixture
def vault(resident, tmp_path, _scratch_home):
    """A new git vault, named by HIVE_VAULT_PATH."""
    vault = ScratchVault(tmp_path.resolve() / "vault")
    vault.init_git()
    os.environ.update(HIVE_HOME=str(resident.home), HIVE_VAULT_PATH=str(vault.root))
    return vault


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs the command in this process, which spares an interpreter's start."""

    def run(*arguments, code=0, stdin=""):
        monkeypatch.setattr(sys, "argv", ["hive-desktop", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as ended:
            main()
        finished = Finished(ended.value.code or 0, *capsys.readouterr())
        assert finished.code == code, finished
        return finished

    return run
