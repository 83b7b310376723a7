import pickle

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import save_file

from ppe_core import Face, InputError
from ppe_core.faces import read_faces
from ppe_core.files.latents import latents_file
from ppe_core.files.mapper_checkpoint import read_mapper
from ppe_core.files.stylegan2_checkpoint import read_stylegan2
from ppe_core.networks.identity.arcface import read_arcface
from ppe_core.photos.e4e import read_e4e
from tests import seeded

PLUS = seeded.draw("latents", (3, 18, 512)).half().float()
SAVERS = {
    "a.npy": lambda t, p: np.save(p, t.numpy()),
    "big-endian.npy": lambda t, p: np.save(p, np.asfortranarray(t.numpy().astype(">f8"))),
    "a.npz": lambda t, p: np.savez_compressed(p, t.half().numpy()),
    "projected_w.npz": lambda t, p: np.savez(p, w=t.numpy(), loss=np.ones(3)),
    "a.pt": lambda t, p: torch.save(t.clone().requires_grad_(), p),
    "old.pt": lambda t, p: torch.save(t.double(), p, _use_new_zipfile_serialization=False),
    "a.safetensors": lambda t, p: save_file({"latents": t.contiguous()}, p),
}


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        (PLUS[0, 0], PLUS[:1, :1]),
        (PLUS[:, 0], PLUS[:, :1]),
        (PLUS[0], PLUS[:1]),
        (PLUS, PLUS),
        (PLUS[:, None], PLUS),
    ],
)
def test_every_form(tmp_path, name, stored, expected):
    SAVERS[name](stored, tmp_path / name)
    latents = torch.stack([face.latent for face in read_faces(tmp_path / name)])
    assert torch.equal(latents, expected.expand(-1, 18, -1))


def test_rosinalitys_projector_in_bfloat16_from_cuda(tmp_path, monkeypatch):
    content = {
        f"{i}.jpg": {"img": torch.ones(3, 8, 8), "latent": w.bfloat16()} for i, w in enumerate(PLUS)
    }
    with monkeypatch.context() as patch:
        patch.setattr(torch.serialization, "location_tag", lambda _: "cuda:0")
        torch.save(content, tmp_path / "a.pt")
    faces = read_faces(tmp_path / "a.pt")
    assert len(faces) == 3 and torch.equal(faces[-1].latent, PLUS[2].bfloat16().float())


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.zeros((2, 14, 512), "f4"), "18 rows"),
        (np.zeros((18, 256), "f4"), "18 rows"),
        (np.full((18, 512), np.nan), "NaN"),
        (np.full((18, 512), 1e300), "NaN"),
        (np.zeros((0, 18, 512), "f4"), "no latents"),
        (np.zeros((18, 512), int), "floating-point"),
        (np.array([{}]), "run code"),
    ],
)
def test_refusals(tmp_path, array, cause):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(InputError, match=cause):
        read_faces(tmp_path / "a.npy")


def test_a_long_file_is_read_lazily_and_checked_as_it_is_used(tmp_path):
    stored = np.lib.format.open_memmap(tmp_path / "a.npy", "w+", "f4", (28_240, 18, 512))
    stored[20_000] = np.nan
    stored.flush()
    faces = read_faces(tmp_path / "a.npy")
    assert len(faces) == 28_240 and faces[10:][-1].name == "a.npy:28239"
    with pytest.raises(InputError, match=r"a\.npy:20000 holds NaN"):
        faces[20_000]


def test_size_limit_counts_what_a_zip_unpacks_to(tmp_path):
    np.savez_compressed(tmp_path / "a.npz", np.zeros((100, 18, 512), "f4"))
    with pytest.raises(InputError, match="limit is 1 MB"):
        read_faces(tmp_path / "a.npz", max_bytes=1 << 20)


@pytest.mark.parametrize("dump", [torch.save, lambda thing, p: p.write_bytes(pickle.dumps(thing))])
def test_code_in_a_file_does_not_run(tmp_path, dump):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    dump({"latent": Trap()}, tmp_path / "a.pt")
    with pytest.raises(InputError, match="could run code"):
        read_faces(tmp_path / "a.pt")
    assert not (tmp_path / "ran").exists()


@given(name=st.sampled_from(sorted(SAVERS)), share=st.floats(0, 0.99))
def test_a_cut_file_is_refused(tmp_path_factory, name, share):
    path = tmp_path_factory.mktemp("cut") / name
    SAVERS[name](PLUS, path)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match=r"cut short|empty"):
        read_faces(path)


@given(st.sampled_from(sorted(SAVERS)), st.integers(-400, 400), st.binary(min_size=1, max_size=4))
def test_a_damaged_file_gives_its_content_or_a_clear_error(tmp_path_factory, name, place, junk):
    """The headers and indices lie at the two ends."""
    path = tmp_path_factory.mktemp("damaged") / name
    SAVERS[name](PLUS, path)
    content = bytearray(path.read_bytes())
    content[place : place + len(junk) or None] = junk
    path.write_bytes(content)
    try:
        assert read_faces(path)[0].latent.isfinite().all()
    except InputError as error:
        assert name in str(error)
    for read in (read_mapper, read_stylegan2, read_arcface, read_e4e):
        with pytest.raises(InputError):
            read(path)


def test_our_own_files_name_their_generator_and_version(editor, tmp_path):
    path = tmp_path / "a.npz"
    path.write_bytes(latents_file(editor.sample(1).latent, {"space": "0123abcd"}))
    with pytest.raises(InputError, match=r"another generator.*0123abcd"):
        editor.render(editor.read_faces(path)[0])
    path.write_bytes(latents_file(PLUS, {"version": 2}))
    with pytest.raises(InputError, match="newer PPE Studio"):
        editor.read_faces(path)


def test_encoder_latents_name_the_generator_that_they_need(editor):
    for latent in seeded.encoder_like(editor.generator, 10):
        with pytest.raises(InputError, match="needs StyleGAN2"):
            editor.render(Face(latent))


def test_sampled_mixed_and_edited_latents_pass(editor):
    plain = editor.generator.sample(range(180), truncation=1.0)
    mixes = plain[:, 0].view(10, 18, 512)
    edits = [
        editor.edit(Face(latent), "bangs", factor, layers, mapper).masked.latent
        for latent in (plain[0], mixes[0])
        for mapper in ("instant", None)
        for factor, layers in ((10, "all"), (-10, "medium"), (10, "0,2,4,6,8"))
    ]
    for latent in [*plain, *mixes, *edits]:
        assert editor.models.checked(Face(latent))


@pytest.mark.parametrize("kind", ["clip 9", "clip 11", "clip 1", "text", "z", "offset", "zero"])
def test_what_lies_far_from_w_is_refused(editor, kind):
    images, generator = editor.models.atlas().corpus[:40], editor.generator
    vectors = {
        **{f"clip {length}": length * images for length in (9, 11, 1)},
        "text": 10 * editor.models.vocabulary.embeddings,
        "z": seeded.draw("z", (40, 512)),
        "offset": generator.typical_ws[:40] - generator.mean_w,
        "zero": torch.zeros(1, 512),
    }
    for vector in vectors[kind]:
        with pytest.raises(InputError, match="far from this generator's W"):
            editor.render(Face(vector.expand(18, 512)))


def test_a_face_says_where_it_came_from(editor, tmp_path):
    seed = editor.sample(1)
    np.save(tmp_path / "a.npy", seed.latent)
    (tmp_path / "b.npz").write_bytes(latents_file(seed.latent, {"origin": "photo"}))
    faces = [
        seed,
        Face(seed.latent),
        *(editor.read_faces(tmp_path / n)[0] for n in ("a.npy", "b.npz")),
    ]
    assert [face.origin for face in faces] == ["seed", "array", "file", "photo"]
