"""A program for a network namespace: a private site, a way out to the server alone, and the runner."""

import subprocess
import sys

from tests.support.line import Line
from tests.support.site import Site

if __name__ == "__main__":
    site_port, server_port, way_out, *runner = sys.argv[1:]
    Site(port=int(site_port))
    Line(way_out, int(server_port))
    sys.exit(subprocess.run(runner).returncode)
