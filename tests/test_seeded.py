"""An agent that plays differently has a new revision, so that its stored runs are not served."""

import json

import pytest

import seeded

pytestmark = pytest.mark.filterwarnings("ignore:stage 1 of APRIL")
ROWS = json.loads(seeded.SNAPSHOT.read_text())
AGAIN = "if that is meant, run tests/support/seeded.py"


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row[0]}-{row[1]}")
def test_a_seed_gives_the_recorded_regret_under_the_recorded_key(row):
    *game, key, regret = row
    found_key, found_regret = seeded.measure(*game)
    assert found_key == key, f"its stored runs are no longer served; {AGAIN}"
    assert found_regret == pytest.approx(regret), f"raise its revision, and then, {AGAIN}"


def test_the_snapshot_has_every_built_in_agent():
    assert [row[:4] for row in ROWS] == [list(game) for game in seeded.games()], AGAIN
