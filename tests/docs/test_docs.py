import re
import shutil
from pathlib import Path

import pytest

from docs import generate

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted(ROOT.glob("docs/*.md"))


@pytest.mark.parametrize("name", generate.PAGES)
def test_the_generated_tables_are_current(name):
    assert (generate.DOCS / name).read_text(encoding="utf-8") == generate.page(name), "run docs/generate.py"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("page", [*PAGES, *ROOT.glob("*.md")], ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_feature_in_contributing_needs_only_its_package_and_its_place_in_the_catalog(sandbox, tmp_path):
    shutil.copytree(ROOT / "hive_desktop", tmp_path / "hive_desktop")
    for folder in ("webui", "assets"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    examples = re.findall(r"```python\n# (\S+)\n(.*?)```", (ROOT / "CONTRIBUTING.md").read_text(), re.DOTALL)
    for path, source in examples:
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(source)
    catalog = tmp_path / "hive_desktop/features/catalog.py"
    listed = "from hive_desktop.features import counting\nFEATURES = (counting.FEATURE,"
    catalog.write_text(catalog.read_text().replace("FEATURES = (", listed))
    sandbox.put("a.md", "one two three")
    assert sandbox.connect(PYTHONPATH=str(tmp_path)).call("vault_count", path="a.md") == "a.md has 3 words."
