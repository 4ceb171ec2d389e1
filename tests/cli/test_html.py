from collections import Counter
from html.parser import HTMLParser

import pytest

from support.program import EXAMPLE, as_json, run
from support.synthetic import Shape, write_synthetic

HOSTILE = "<script>alert('x')</script><b"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts, self.labels = Counter(), set(), [], []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags[tag] += 1
        self.attributes |= dict(attrs).keys()
        self.labels += [value for name, value in attrs if name == "aria-label"]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.parametrize(
    ("command", "charts"),
    [
        (
            "plan",
            {"Gain for each app", "Opportunity factors", "Slowdowns on old", "Slowdowns on new"},
        ),
        ("rank", {"Opportunity factors", "Slowdowns on old", "Slowdowns on new"}),
        ("compare", {"Gain over random placement", "Gain for each app", "Opportunity factors"}),
        ("frontier", {"Speed against watts", "What one more node would add"}),
    ],
)
def test_a_page_has_its_charts_and_fetches_nothing(command, charts):
    text = run(command, EXAMPLE, "--format", "html").stdout
    page = Page(text)
    assert charts <= set(page.labels)
    assert not page.attributes & {"src", "href"}
    assert "nan" not in text


@pytest.mark.parametrize("command", ["plan", "rank", "compare", "frontier"])
def test_names_stay_text_on_a_page(example, command):
    for table in example.glob("*.csv"):
        text = table.read_text().replace("web", HOSTILE).replace(",new", f",{HOSTILE}")
        table.write_text(text.replace("\nnew,", f"\n{HOSTILE},").replace("nightly", HOSTILE))
    page = Page(run(command, example, "--format", "html").stdout)
    assert not page.tags.keys() & {"script", "b"}
    assert HOSTILE in page.texts


def test_a_page_of_many_apps_stays_small(tmp_path):
    folder = write_synthetic(tmp_path, Shape(200, 1, 1, slots=2, nodes=500, occupancy=1), seed=1)
    assert len(run("plan", folder, "--format", "html").stdout) < 1_000_000


def test_a_plan_with_odd_names_reads_back_unchanged(example, tmp_path):
    jobs = example / "jobs.csv"
    jobs.write_text(jobs.read_text().replace("nightly", "=cmd()").replace("orders", '"@a,""b"""'))
    text = run("plan", example, "--format", "csv").stdout
    assert "\n'=cmd()," in text
    (tmp_path / "plan.csv").write_text(text)
    assert (
        run("plan", example, "--current", tmp_path / "plan.csv", "--format", "csv").stdout == text
    )
    assert as_json("check", example, tmp_path / "plan.csv")["summary"]["status"] == "valid"
