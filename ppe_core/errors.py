"""The errors that are meant for users. Each message gives the cause and the remedy."""


class InputError(ValueError):
    """A prompt, number or file that cannot be used."""


class DownloadError(InputError):
    """A model that is not on disk and could not be fetched."""


class MissingAtlasError(InputError):
    """A generator that no atlas was built for."""


def cause_of(error: Exception) -> str:
    """Another library's error, short enough to quote inside one of ours."""
    return (str(error).strip() or type(error).__name__).splitlines()[0][:160].rstrip(".")
