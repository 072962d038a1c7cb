"""An account's runners and sandbox templates, and the server's end of its links to runners."""
