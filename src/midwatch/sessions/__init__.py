"""Sessions: the inbox, turns, attachments and the live stream."""
