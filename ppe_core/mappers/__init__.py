"""Mappers give the direction M(w) that an edit moves a latent in."""
