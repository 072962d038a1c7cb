"""What a file holds for a reader: its text, or a picture that models accept. A library with no server in it."""
