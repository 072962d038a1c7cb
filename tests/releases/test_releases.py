"""What each release stored opens whole in this one. A fixture is never remade once its release is out."""

import tarfile
from pathlib import Path

import pytest

from midwatch.operations.restore import restore_from
from midwatch.settings import Settings
from tests.support.furnished import assert_whole, differences, owner_at, record_of

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/record.json.xz"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def assert_whole_and_searchable(server, model, record):
    def listed(keyword):
        return owner_at(server, record).call("session/list", app_name="ai-sre", keyword=keyword)["sessions"]

    assert_whole(server, model, record)
    sessions = listed("")
    assert sessions
    for session in sessions:
        assert session["session_id"] in [each["session_id"] for each in listed(f'"{session["session_name"]}"')]


def test_there_is_a_release_and_only_an_added_field_passes_for_the_same():
    recorded = {"a": [{"b": 1}], "c": None}

    assert RELEASES
    assert differences(recorded, {"a": [{"b": 1, "new": 2}], "c": None, "d": 3}) == []
    assert differences(recorded, {"a": [{"b": True}]}) == [".c is lost", ".a[0].b was 1, is True"]
    assert differences(recorded, {"a": [], "c": None}) == [".a was [{'b': 1}], is []"]


@pytest.mark.servers
@each_release
def test_its_data_folder_opens(release, tmp_path, start_server, model):
    with tarfile.open(release / "data.tar.xz") as packed:
        packed.extraction_filter = getattr(tarfile, "data_filter", None)  # which came with Python 3.11.4
        packed.extractall(tmp_path)

    assert_whole_and_searchable(start_server(), model, record_of(release))


@pytest.mark.servers
@each_release
def test_its_backup_restores_on_postgresql(release, tmp_path, start_server, model, postgres):
    url = postgres.new_database()
    restore_from(Settings(data_dir=tmp_path / "data", database_url=url), release / "backup.zip")

    assert_whole_and_searchable(start_server(MIDWATCH_DATABASE_URL=url), model, record_of(release))
