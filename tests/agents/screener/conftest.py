import pytest

from setlearn_agents import Screener


@pytest.fixture
def maker(tmp_path):
    """Given a past and terms, a function that makes a screener on them, each in a new file."""

    def with_defaults(usual_past, terms):
        def make(past=usual_past, **options):
            path = tmp_path / f"{len(list(tmp_path.iterdir()))}.db"
            return Screener.create(path, past, **terms | options)

        return make

    return with_defaults
