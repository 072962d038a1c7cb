"""Evidence in, ranked suspects out. A library with no server in it."""
