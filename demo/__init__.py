"""A little shop that can be broken on purpose, to give Midwatch real incidents. Standard library only."""
