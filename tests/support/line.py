"""A stretch of network on this machine, which a test can cut and mend."""

import socket
import threading
from contextlib import suppress


class Line:
    """Each end is a port on loopback, or the path of a Unix socket."""

    def __init__(self, target, source=0):
        self.target, self.up = target, True
        family, address = _end(source)
        self._listener = socket.create_server(address, family=family)
        self._ends = []
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self.up = False
        for end in self._ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def mend(self):
        self.up = True

    def close(self):
        self.cut()
        self._listener.shutdown(socket.SHUT_RDWR)
        for end in [self._listener, *self._ends]:
            end.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                family, address = _end(self.target)
                far = socket.socket(family)
                self._ends += [near, far]
                if not self.up or far.connect_ex(address):
                    near.close()
                    continue
                for pair in ((near, far), (far, near)):
                    threading.Thread(target=_copy, args=pair, daemon=True).start()


def _end(where):
    return (socket.AF_INET, ("127.0.0.1", where)) if isinstance(where, int) else (socket.AF_UNIX, where)


def _copy(source, target):
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)
