"""`midwatch runner`, and the protocol that it speaks. It loads none of the server's libraries."""
