"""From an ordinary photo to a latent, and from an edit back into the photo."""
