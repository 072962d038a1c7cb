"""A stand-in for Loki, written from its HTTP API reference. It knows selectors, line filters and count_over_time."""

import bisect
import json
import re
import threading
from collections import Counter, defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice
from urllib.parse import parse_qsl, urlsplit

MAX_ENTRIES = 5000
_STRING = r'"(?:[^"\\]|\\.)*"'
_MATCHER = rf"\s*(\w+)\s*(=~|!~|!=|=)\s*({_STRING})\s*"
_FILTER = rf"\s*(\|=|\|~|!~|!=)\s*({_STRING})\s*"


class Refusal(Exception):
    pass


def _holds(operator, wanted, value, search):
    found = search(wanted, value) if "~" in operator else wanted in value if search is re.search else wanted == value
    return bool(found) != operator.startswith("!")


def _parsed(query):
    """Gives a test of a stream's labels, and one of a line."""
    whole = re.fullmatch(rf"\{{(?P<matchers>{_MATCHER}(?:,{_MATCHER})*)\}}(?P<filters>(?:{_FILTER})*)", query.strip())
    if not whole:
        raise Refusal("parse error at line 1, col 1: syntax error")
    matchers = [(name, how, json.loads(value)) for name, how, value in re.findall(_MATCHER, whole["matchers"])]
    filters = [(how, json.loads(value)) for how, value in re.findall(_FILTER, whole["filters"])]
    if all(_holds(how, value, "", re.fullmatch) for _, how, value in matchers):
        raise Refusal("parse error : queries require at least one matcher that does not have an empty-compatible value")
    return (
        lambda labels: all(_holds(how, value, labels.get(name, ""), re.fullmatch) for name, how, value in matchers),
        lambda line: all(_holds(how, value, line, re.search) for how, value in filters),
    )


class Loki:
    def __init__(self, entries=(), headers=None):
        """An entry is (Unix milliseconds, labels, line). `headers` are those that it demands."""
        self.requests, self.headers = [], headers or {}
        self.fault = lambda parameters: None
        """May give a status and a body to answer with instead."""
        self._entries = sorted(((round(ms * 1000) * 1000, *rest) for ms, *rest in entries), key=lambda each: each[0])
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.loki = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _between(self, start, end, query="", backward=False):
        selects, passes = _parsed(query) if query else (lambda labels: True, lambda line: True)
        first, last = (bisect.bisect_left(self._entries, time, key=lambda each: each[0]) for time in (start, end))
        entries = self._entries[first:last][:: -1 if backward else 1]
        return (entry for entry in entries if selects(entry[1]) and passes(entry[2]))

    def answer(self, endpoint, asked):
        """None for an unknown endpoint."""
        start, end = int(asked["start"]), int(asked["end"])
        if end < start:
            raise Refusal("end timestamp must not be before or equal to start time")
        if endpoint == "query_range":
            return {"data": self._query(asked, start, end)}
        selector = asked.get("match[]" if endpoint == "series" else "query", "")
        streams = {json.dumps(labels): labels for _, labels, _ in self._between(start, end, selector)}.values()
        if endpoint == "series":
            found = list(streams)
        elif endpoint == "labels":
            found = sorted({name for labels in streams for name in labels})
        elif label := re.fullmatch("label/(.+)/values", endpoint):
            found = sorted({labels[label[1]] for labels in streams if label[1] in labels})
        else:
            return None
        return {"data": found} if found else {}

    def _query(self, asked, start, end):
        if counting := re.fullmatch(r"sum by \((\w+)\) \(count_over_time\((.+)\[(\d+)m\]\)\)", asked["query"]):
            label, query, minutes = counting.groups()
            series = defaultdict(list)
            for time in range(start, end + 1, round(float(asked["step"]) * 1e9)):
                entries = self._between(time - int(minutes) * 60 * 10**9 + 1, time + 1, query)
                for value, count in Counter(labels[label] for _, labels, _ in entries).items():
                    series[value].append([time / 1e9, str(count)])
            result = [{"metric": {label: value}, "values": values} for value, values in series.items()]
            return {"resultType": "matrix", "result": result}
        if (limit := int(asked.get("limit", 100))) > MAX_ENTRIES:
            raise Refusal(f"max entries limit per query exceeded, limit > max_entries_limit ({limit} > {MAX_ENTRIES})")
        streams, backward = defaultdict(list), asked.get("direction", "backward") == "backward"
        for time, labels, line in islice(self._between(start, end, asked["query"], backward), limit):
            streams[json.dumps(labels)].append([str(time), line])
        result = [{"stream": json.loads(labels), "values": values} for labels, values in streams.items()]
        return {"resultType": "streams", "result": result}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        status, body = self._outcome(self.server.loki, urlsplit(self.path))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())

    def _outcome(self, loki, url):
        asked = dict(parse_qsl(url.query))
        loki.requests.append(asked)
        for name, value in loki.headers.items():
            if self.headers[name] != value:
                return 401, f"{name} {self.headers[name]} is not allowed"  # as careless gateways do
        if fault := loki.fault(asked):
            return fault
        try:
            endpoint = url.path.removeprefix("/loki/api/v1/")
            answer = None if endpoint == url.path else loki.answer(endpoint, asked)
        except Refusal as refusal:
            return 400, str(refusal)
        return (404, "404 page not found") if answer is None else (200, json.dumps({"status": "success"} | answer))
