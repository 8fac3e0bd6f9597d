"""The manual's Python examples run, and its links lead somewhere."""

import json
import re
from pathlib import Path

import pytest

from tests.library.support import messy

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.mark.parametrize(
    "page", ["README.md", "docs/library.md", "docs/architecture.md", "docs/late-labels.md"]
)
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("day.jsonl").write_text("\n".join(json.dumps(x | {"fraud": y}) for x, y in messy(2000)))
    Path("orders.jsonl").write_text(blocks("docs/late-labels.md", "json")[0])
    examples, names = blocks(page, "python"), {}
    assert examples
    exec("\n".join(examples), names)
    for name in [name for name in names if name.startswith("test_")]:
        names[name]()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
