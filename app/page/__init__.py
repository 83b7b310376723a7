"""The Gradio page, with a file for each tab."""
