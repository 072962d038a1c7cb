"""Runs the `midwatch` command in a fork of a process that has done the imports, which are most of a server's start."""

import multiprocessing
import os
import subprocess
import sys

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.support.preloaded"])


def _run(arguments, environment, folder, log):
    from midwatch.cli.main import main

    output = os.open(log, os.O_WRONLY | os.O_APPEND)
    for stream in (1, 2):
        os.dup2(output, stream)
    os.close(output)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["midwatch", *arguments]
    main()


class Forked:
    """As much of Popen as the tests use."""

    def __init__(self, arguments, environment, folder, log):
        self._process = _FORKS.Process(target=_run, args=(arguments, environment, folder, log))
        self._process.start()
        self.pid, self.terminate, self.kill = self._process.pid, self._process.terminate, self._process.kill

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired("midwatch", timeout)
        return self.returncode
