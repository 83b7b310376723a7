"""Networks that draw a face from an 18x512 latent. They need torch and numpy alone."""
