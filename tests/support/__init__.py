"""Real servers and scripted peers for the tests."""
