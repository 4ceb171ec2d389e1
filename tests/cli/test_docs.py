"""The manual's examples run, and its links lead somewhere."""

import re
import shlex

import pytest

from support.program import DONE, ROOT, UNPLACED, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_every_example_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    text = "".join(page.read_text() for page in PAGES)
    commands = re.findall(r"(?m)^oppmap (\w+ profiles/.*)$", text)
    assert commands
    for command in commands:
        assert run(*shlex.split(command), expect=(DONE, UNPLACED)).stdout


def test_the_readme_shows_real_output():
    assert run("plan", ROOT / "profiles" / "example").stdout in PAGES[0].read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        text = (page.parent / path if path else page).read_text()
        headings = [
            re.sub(r"[^\w -]", "", h).replace(" ", "-")
            for h in re.findall(r"(?m)^#+ (.*)", text.lower())
        ]
        assert not anchor or anchor in headings


def test_every_option_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    for command in re.findall(r"(?m)^  (\w+) ", run("--help").stdout):
        for option in re.findall(r"--[a-z-]+", run(command, "--help").stdout):
            assert option in manual
