import pytest

from tests.support.a2a_caller import BINDINGS, A2aCaller


@pytest.fixture(params=BINDINGS)
def binding(request):
    return request.param


@pytest.fixture
def caller(api, binding):
    return A2aCaller(api, binding)
