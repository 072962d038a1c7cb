"""Every script here ends by itself and stays small, even with no cap."""

import pytest

MEGABYTE = 1024 * 1024

FORK_FORTY = """python3 - <<'END'
import os, time
started = 0
try:
    for _ in range(40):
        if os.fork() == 0:
            time.sleep(20)
            os._exit(0)
        started += 1
except BlockingIOError:
    pass
print(started)
END"""


def test_processes_are_capped(server):
    assert 5 < int(server.output(FORK_FORTY, processes=16)) < 16
    assert int(server.output(FORK_FORTY, processes=64)) == 40


def test_one_process_cannot_allocate_past_the_memory_cap(server):
    allocate = "python3 -c 'print(len(bytearray(100_000_000)))'"
    assert "MemoryError" in server.output(allocate, memory_mb=64)
    assert server.output(allocate, memory_mb=256) == "100000000\n"


@pytest.mark.parametrize(
    "script",
    [
        "for _ in 1 2 3; do python3 -c 'import time; kept = b\"x\" * 30_000_000; time.sleep(20)' & done; wait",
        "python3 -c 'import mmap, time; m = mmap.mmap(-1, 10**8); m[::4000] = bytes(25_000); time.sleep(20)'",
    ],
    ids=["several processes", "shared memory"],
)
def test_memory_is_capped_in_total(server, script):
    outcome = server.run(script, memory_mb=64)
    assert (outcome.memory_capped, outcome.timed_out, outcome.exit_code) == (True, False, 137)


def test_file_size_and_scratch_space_are_capped(server):
    fill = "for f in {0}/a {0}/b; do head -c 3M /dev/zero > $f; done 2>/dev/null; cat {0}/[ab] | wc -c"
    assert int(server.output(fill.format("/workspace"), file_mb=1).split()[-1]) == 2 * MEGABYTE
    assert int(server.output(fill.format("/tmp"), tmp_mb=4)) == 4 * MEGABYTE
    assert int(server.output(fill.format("/dev/shm"), tmp_mb=4)) == 4 * MEGABYTE


def test_a_flood_of_output_is_stopped_at_the_cap(server):
    outcome = server.run("yes | head -c 50M; sleep 60")
    assert (len(outcome.output), outcome.output_capped, outcome.timed_out) == (10 * MEGABYTE, True, False)


def test_output_of_exactly_the_cap_is_whole(server):
    outcome = server.run("head -c 1M /dev/zero", output_mb=1)
    assert (outcome.output, outcome.output_capped, outcome.exit_code) == (bytes(MEGABYTE), False, 0)
