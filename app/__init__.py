"""What people touch: the page, its charts and the command line."""
