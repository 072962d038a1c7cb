import pytest

from tests.support.loki import Loki
from tests.support.sources import Agent


@pytest.fixture
def agent(api, model, server):
    return Agent(api, model, server)


@pytest.fixture
def new_loki():
    made = []
    yield lambda *entries, **options: made.append(Loki(*entries, **options)) or made[-1]
    for loki in made:
        loki.close()
