import pytest

from tests.support.status_pages import StatusPage, signed_in


@pytest.fixture
def acme(api):
    return StatusPage(api, signed_in(api))


@pytest.fixture
def either_acme(either_api):
    return StatusPage(either_api, signed_in(either_api))
