"""From words to changes, and what CLIP makes of them. There are no pictures here."""
