"""The loop: it is handed models, tools and a journal, and knows nothing of the web or the database."""
