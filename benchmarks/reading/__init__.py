"""How prompts are read, beside what their writers meant."""
