"""Work on untrusted files, in a child process, so that no file can stall or exhaust the server."""
