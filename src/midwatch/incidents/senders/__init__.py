"""Each sender's webhook body, read into the same signals. An odd optional field never costs an alert."""
