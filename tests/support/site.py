"""A small web server on loopback. `/to?URL` redirects, and every other path answers with its own name."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Site:
    def __init__(self, address="127.0.0.1", port=0):
        self.visits = []
        self._server = ThreadingHTTPServer((address, port), _Handler)
        self.files = {}
        """Contents by their paths."""
        self._server.visits, self._server.files = self.visits, self.files
        self.host = f"{address}:{self._server.server_port}"
        self.url = f"http://{self.host}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.visits.append(self.path)
        redirects = self.path.startswith("/to?")
        self.send_response(302 if redirects else 200)
        if redirects:
            self.send_header("Location", self.path.removeprefix("/to?"))
        self.end_headers()
        self.wfile.write(self.server.files.get(self.path, f"served {self.path}".encode()))
