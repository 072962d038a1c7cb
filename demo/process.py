"""One service as a process. It prints its port, then its log lines and spans, and ends when its input closes."""

import json
import sys
import threading

from demo.service import Service
from demo.shop import SERVICES


def main(name: str, ports: dict[str, int]) -> None:
    service = Service(name, ports)
    SERVICES[name](service)
    server = service.listen()
    service.emit(port=server.server_port)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.stdin.read()


if __name__ == "__main__":
    main(sys.argv[1], json.loads(sys.argv[2]))
