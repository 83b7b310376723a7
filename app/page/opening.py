"""What the page opens on."""

from app.page.studio import Studio
from ppe_core import DownloadError, Editor, InputError
from ppe_core.files import sources
from ppe_core.files.latents import locate_latents
from ppe_core.networks.hardware import pick_device
from ppe_core.progress import Progress


def open_studio(
    generator: str | None,
    latents: str | None,
    identity: str,
    device: str | None,
    progress: Progress,
) -> Studio:
    """With CUDA, or with config-f on disk, the paper's setup; the embedded generator otherwise."""
    on_gpu = pick_device(device).type == "cuda"
    wanted = generator or ("stylegan2" if on_gpu or sources.STYLEGAN2.find() else "mobile")
    notice = ""
    try:
        editor = Editor.load(wanted, device=device, identity=identity, progress=progress)
    except InputError as error:
        # A file that the user named and that is wrong is theirs to hear about, not to pass over.
        if wanted != "stylegan2" or (generator and not isinstance(error, DownloadError)):
            raise
        editor = Editor.load("mobile", device=device, identity=identity, progress=progress)
        notice = f"{error} The page uses MobileStyleGAN meanwhile."

    studio = Studio(editor, None, notice)
    paper_setup = editor.models.title == "StyleGAN2"
    if latents or (
        paper_setup and (on_gpu or generator == "stylegan2" or sources.CELEBA_HQ.find())
    ):
        try:
            path = locate_latents(latents or "celeba-hq", progress)
            studio.open_faces(path)
            studio.latents = path
        except InputError as error:
            if latents and not isinstance(error, DownloadError):
                raise
            studio.notice = f"{notice} {error}".strip()
    # The page need not wait for a download that only one chart uses.
    editor.models.identity.load_in_background()
    return studio
