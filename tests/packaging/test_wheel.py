"""The wheel, installed with no extras outside the checkout, in a folder with a space in its name."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import mcp
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.scratch import eventually

ROOT = Path(__file__).resolve().parents[2]
# Taken before each test gets a scratch home, since uv needs its cache and its settings.
DEVELOPERS_ENVIRONMENT = dict(os.environ)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The path of `hive-desktop`."""
    if not shutil.which("uv"):
        pytest.skip("needs uv, which `packaging/bootstrap.py test` provides")
    folder = tmp_path_factory.mktemp("wheel")

    def uv(*arguments):
        subprocess.run(["uv", "--quiet", *arguments], cwd=ROOT, env=DEVELOPERS_ENVIRONMENT, check=True)

    uv("build", "--out-dir", folder)  # by way of the source archive, so that is tested too
    (wheel,) = folder.glob("*.whl")
    uv("venv", "--python", sys.executable, folder / "my apps")
    uv("pip", "install", "--python", folder / "my apps", "--constraints", "packaging/pins.txt", wheel)
    return shutil.which("hive-desktop", path=folder / "my apps" / Path(sys.executable).parent.name)


async def converse(entry, folder, *calls):
    server = mcp.StdioServerParameters(
        command=entry["command"], args=entry["args"], env=entry["env"], cwd=folder
    )
    async with mcp.Client(server) as client:
        return [(await client.call_tool(name, arguments)).content[0].text for name, arguments in calls]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, the demo would open on the real desktop")
def test_the_installed_demo_serves_pages_and_a_host_s_entry_reaches_it(installed, sandbox, tmp_path):
    del sandbox.env["HIVE_VAULT_PATH"]
    outside = {"cwd": tmp_path, "env": sandbox.env, "text": True}

    def run(*arguments):
        return subprocess.run([installed, *arguments], capture_output=True, **outside).stdout

    with subprocess.Popen([installed, "demo"], stdout=subprocess.DEVNULL, **outside) as demo:
        try:
            eventually(lambda: demo.poll() is not None or sandbox.status(), 90)
            vault = sandbox.status()["vaults"][0]["path"]
            run("hosts", "add", "cursor", "--vault", vault)
            entry = json.loads(Path(sandbox.env["HOME"], ".cursor/mcp.json").read_text())["mcpServers"][
                "hive"
            ]
            assert entry["command"] == str(Path(installed).with_name("hive-mcp"))
            entry["env"]["PATH"] = str(tmp_path)

            health, written = asyncio.run(
                converse(
                    entry,
                    tmp_path,
                    ("vault_health", {"checks": ["frontmatter", "stale", "links"]}),
                    (
                        "vault_write",
                        {"project": "recipe-box", "section": "tasks", "content": "x", "commit": True},
                    ),
                )
            )
            assert "Found 2 issues" in health and "mast-drawing" in health
            assert "(committed " in written

            page = sandbox.http(follow_redirects=True).get("/")
            assert page.status_code == 200 and "weather-station" in page.text
        finally:
            demo.terminate()
    assert demo.returncode == 0

    checks = run("doctor", "--json")
    assert "my apps" in checks and "PyGObject<3.51" in checks


def test_the_wheel_carries_every_page_and_asset(installed):
    (package,) = Path(installed).parents[1].rglob("site-packages/hive_desktop")
    sources = [
        path for folder in ("assets", "webui") for path in (ROOT / folder).rglob("*") if path.is_file()
    ]
    assert sources and [path for path in sources if not (package / path.relative_to(ROOT)).is_file()] == []


def test_every_dependency_is_pinned_with_no_download_address():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    groups = [*project["project"]["optional-dependencies"].values(), *project["dependency-groups"].values()]
    wanted = [Requirement(line) for group in (project["project"]["dependencies"], *groups) for line in group]
    text = (ROOT / "packaging/pins.txt").read_text("utf-8")
    pins = [line.split()[0].split("==") for line in text.splitlines() if line[:1].isalnum()]

    def is_pinned(requirement):
        name = canonicalize_name(requirement.name)
        return any(pinned == name and version in requirement.specifier for pinned, version in pins)

    assert [str(each) for each in wanted if not is_pinned(each)] == [], "run packaging/bootstrap.py pin"
    assert "://" not in text
