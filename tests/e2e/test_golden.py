"""Plans from the stored snapshots, to the byte. A deliberate change edits golden/CASE/plan.*."""

import re

import pytest

from harness import ROOT
from harness.topickeeper import Topickeeper

CASES = {
    "changes": ("snapshot-1-full.json", 0),
    "drain": ("snapshot-1-full.json", 0),
    "refusals": ("snapshot-1-full.json", 3),
    "unreachable": ("snapshot-1.json", 0),
}
EXTENSIONS = {"text": "txt", "json": "json", "markdown": "md"}


def without_age(plan):
    return re.sub(r'(?<=snapshot taken )\w+|(?<="ageSeconds": )\d+', "0", plan)


@pytest.mark.parametrize("output", EXTENSIONS)
@pytest.mark.parametrize("case", CASES)
def test_a_plan_is_as_pinned(tmp_path, case, output):
    snapshot, status = CASES[case]
    keeper = Topickeeper(tmp_path)
    keeper.folder = ROOT / "tests/e2e/golden" / case
    run = keeper.run(
        "plan", "--snapshot", f"../../stored/{snapshot}", "--output", output, "topics.yaml"
    )
    pinned = (keeper.folder / f"plan.{EXTENSIONS[output]}").read_text()
    assert without_age(run.expect(status).stdout) == pinned
