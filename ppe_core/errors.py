"""The errors that are meant for users. Each message gives the cause and the remedy."""


class InputError(ValueError):
    """A prompt, number or file that cannot be used."""


class DownloadError(InputError):
    """A model that is not on disk and could not be fetched."""


class MissingAtlasError(InputError):
    """A generator that no atlas was built for."""
