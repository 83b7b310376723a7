import cmath
import io
import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw
from ppe_core.photos.lbfgs import Lbfgs

from benchmarks.portraits import scene, snapshot
from ppe_core import DownloadError, Editor, Face, InputError
from ppe_core.files import sources
from ppe_core.networks.generators import spaces
from ppe_core.networks.generators.base import psnr
from ppe_core.photos.alignment import find_faces
from ppe_core.photos.e4e import read_e4e
from ppe_core.photos.frames import Frame
from ppe_core.photos.mtcnn import load_mtcnn
from ppe_core.photos.paste import apply_patches, paste
from ppe_core.photos.photo import Photo
from tests import photo_forms, seeded
from tests.measures import difference


@pytest.fixture(scope="module")
def man(editor):
    return editor.render(editor.sample(14))


@pytest.fixture(scope="module")
def face(editor, man):
    return editor.invert(photo_forms.turned(snapshot(man), "png", 6))


def frame(centre, side, degrees=0):
    return Frame(centre, cmath.rect(side, math.radians(degrees)))


@pytest.mark.parametrize(
    ("size", "placed"),
    [
        ((900, 700), frame(300 + 400j, 400, 25)),
        ((900, 700), frame(450 + 350j, 500, -70)),
        ((900, 700), frame(450 + 350j, 500, 180)),
        ((2400, 1600), frame(2000 + 300j, 140)),
        ((700, 700), frame(130 + 130j, 520)),
    ],
    ids=["tilted", "lying", "upside down", "small", "cut by the border"],
)
def test_a_face_is_framed_as_it_was_drawn(man, size, placed):
    (found,) = find_faces(load_mtcnn(), scene(size, (man, placed)))
    assert abs(found.centre - placed.centre) < 0.02 * placed.side
    assert abs(found.across - placed.across) < 0.06 * placed.side


def test_an_aligned_photo_is_not_cropped(man):
    assert find_faces(load_mtcnn(), man) == [frame(512 + 512j, 1024)]


def test_the_largest_of_several_faces_is_used_and_that_is_said(editor, man, quick_inversion):
    large, woman = frame(750 + 300j, 480, 50), editor.render(editor.sample(10))
    face = editor.invert(scene((1100, 600), (woman, frame(200 + 300j, 330)), (man, large)))
    assert abs(face.photo.frame.centre - large.centre) < 15
    assert "2 faces; the largest" in editor.edit(face, "a smile").summary


@pytest.mark.parametrize("size", [(900, 700), (1, 1), (3000, 2)])
def test_no_face(editor, size):
    with pytest.raises(InputError, match="No face was found"):
        editor.invert(scene(size))


def test_the_inversion_is_a_likeness_that_any_latent_file_can_hold(editor, face):
    drawn = editor.models.draw_small(face.latent)
    dlib = editor.models.identity.get()
    assert psnr(drawn, face.photo.crop[0]) > 26
    assert dlib.distance(dlib.embed(drawn), dlib.embed(face.photo.crop[0])) < 0.35
    assert editor.edit(Face(face.latent), "a smile").photo is None
    thumbnail = editor.render(face).resize((128, 128), Image.Resampling.BOX)
    assert difference(editor.thumbnail(face), thumbnail).mean() < 2


@pytest.mark.parametrize("prompt", ["a smile", "bangs", "a beard", "black hair", "glasses"])
def test_only_the_region_changes_and_clip_sees_the_prompt_in_the_photo(editor, man, face, prompt):
    edit = editor.edit(face, prompt)
    changed, region = difference(edit.photo, snapshot(man)) > 0, np.asarray(edit.photo_region)
    assert not changed[~region].any() and 0 < region.mean() < 0.25
    crops = torch.cat([face.photo.crop[0], replace(face.photo, image=edit.photo).crop[0]])
    before, after = editor.models.clip.embed_images(crops) @ editor.models.target(prompt).embedding
    assert after - before > 0.008


def test_factor_zero_gives_the_photo_with_its_colours_and_without_its_place(
    editor, man, face, tmp_path
):
    editor.edit(face, "a smile", factor=0).save(tmp_path)
    content = (tmp_path / "photo.png").read_bytes()
    saved = Image.open(io.BytesIO(content))
    assert saved.tobytes() == snapshot(man).tobytes()
    assert saved.info["icc_profile"] == photo_forms.PROFILE
    assert "AI-edited" in saved.info["Description"]
    assert not saved.getexif() and b"Secret" not in content


def test_a_photos_baseline_moves_every_row(editor, face):
    for prompt in ("a smile", "a beard", "black hair", "lipstick", "older"):
        assert min(editor.edit(face, prompt).norms()["baseline"]["per_row"]) > 0


def test_detail_stays_where_shapes_do_and_leaves_no_ghost_where_they_change(editor):
    edit = editor.edit(editor.sample(14), "a smile")
    marked, spots = edit.original.image, {"mouth": (512, 755), "forehead": (512, 300)}
    for x, y in spots.values():
        ImageDraw.Draw(marked).ellipse((x - 4, y - 4, x + 4, y + 4), (0, 255, 0))
    photo = Photo(marked, frame(512 + 512j, 1024), 1)
    lighter = (1.1 * edit.focused.pixels).clamp(max=255).byte()
    result = apply_patches(
        marked, [paste(photo, edit.original.pixels, lighter, torch.ones(64, 64))]
    )
    greenness = {name: np.dot(result.getpixel(xy), (-1, 1, 0)) for name, xy in spots.items()}
    assert greenness["forehead"] > 200 and greenness["mouth"] < 30


def test_an_edit_fades_out_before_the_frames_edge(man):
    wall = scene((900, 700))
    grey = torch.full((1024, 1024, 3), 100, dtype=torch.uint8)
    patch = paste(Photo(wall, frame(450 + 350j, 500, 20), 1), grey, grey + 20, torch.ones(64, 64))
    change = difference(apply_patches(wall, [patch]), wall)
    assert change[350, 450] >= 18 and np.abs(np.diff(change)).max() <= 2


def test_descent_solves_an_ill_conditioned_bowl():
    steepness, position, descent = torch.logspace(0, 2, 40), torch.ones(40), Lbfgs()
    for _ in range(90):
        position = descent.next(position, steepness * position)
    assert position.abs().max() < 1e-2


@pytest.fixture(scope="module")
def e4e_file(tmp_path_factory):
    decoder = {f"decoder.{key}": tensor for key, tensor in seeded.narrow_stylegan2().items()}
    content = {"state_dict": seeded.state_dict("e4e") | decoder, "opts": {}}
    path = tmp_path_factory.mktemp("e4e") / "e4e.pt"
    torch.save(content | {"latent_avg": seeded.draw("avg", (18, 512))}, path)
    seeded.forget()
    yield path
    path.unlink()


def test_e4e_matches_the_reference_and_inverts_for_its_own_generator(e4e_file, man):
    network = read_e4e(e4e_file)
    latents = network(0.5 * seeded.draw("image", (1, 3, 256, 256))) - seeded.draw("avg", (18, 512))
    assert seeded.relative_error(latents, seeded.outputs("e4e")["w_plus"]) < 1e-4
    face = Editor.load(e4e_file, "cpu").invert(snapshot(man))
    assert torch.allclose(face.latent, network(face.photo.crop[0])[0], atol=1e-4)


def test_config_f_asks_for_e4e_and_another_generator_is_fitted(
    e4e_file, man, own_folders, monkeypatch, quick_inversion
):
    torch.save({"g_ema": seeded.narrow_stylegan2()}, path := own_folders / "generator.pt")
    other = Editor.load(path)
    assert not torch.equal(other.invert(man).latent[0], other.generator.mean_w)

    monkeypatch.setattr(spaces, "MIN_LIKENESS", -100)
    config_f = Editor.load(path, "cpu")
    with pytest.raises(DownloadError, match=sources.E4E.filename):
        config_f.invert(man)
    (own_folders / "weights" / sources.E4E.filename).symlink_to(e4e_file)
    face = config_f.invert(man)
    assert torch.allclose(face.latent, read_e4e(e4e_file)(face.photo.crop[0])[0], atol=1e-4)
    with pytest.raises(InputError, match="not e4e"):
        read_e4e(path)
