import cmath
import io
import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from benchmarks.portraits import scene, snapshot
from ppe_core import DownloadError, Editor, Face, InputError
from ppe_core.files import sources
from ppe_core.networks.generators import spaces
from ppe_core.networks.generators.base import from_pixels, psnr
from ppe_core.photos.alignment import find_faces
from ppe_core.photos.e4e import read_e4e
from ppe_core.photos.frames import Frame
from ppe_core.photos.mtcnn import load_mtcnn
from ppe_core.photos.paste import Redrawing, paste
from ppe_core.photos.patches import apply_patches
from ppe_core.photos.photo import Photo
from ppe_core.photos.texture import Texture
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
    assert find_faces(load_mtcnn(), man) == (frame(512 + 512j, 1024),)


@pytest.mark.parametrize("size", [(900, 700), (1, 1), (3000, 2)])
def test_no_face(editor, size):
    with pytest.raises(InputError, match="No face was found"):
        editor.invert(scene(size))


def test_the_inversion_is_an_ordinary_latent_and_a_close_likeness(editor, face):
    drawn = from_pixels(torch.from_numpy(np.array(editor.render(face)))[None])
    dlib = editor.models.identity.get()
    assert psnr(drawn, face.photo.crop[0]) > 31
    assert dlib.distance(dlib.embed(drawn), dlib.embed(face.photo.crop[0])) < 0.25
    assert len(face.latent.unique(dim=0)) == 3
    assert editor.edit(Face(face.latent), "a smile").photo is None
    thumbnail = editor.render(face).resize((128, 128), Image.Resampling.BOX)
    assert difference(editor.thumbnail(face), thumbnail).mean() < 2


def test_an_edits_latents_draw_its_pictures(editor, face, tmp_path):
    (edit := editor.edit(face, "a smile")).save(tmp_path)
    start, _, masked = editor.read_faces(tmp_path / "latents.npz")
    assert editor.render(start).tobytes() == edit.start.image.tobytes()
    assert difference(editor.render(masked), edit.masked.image).mean() < 1


def test_another_generators_detail_is_left_out_and_that_is_said(editor, face):
    other = replace(face, detail=replace(face.detail, generator="another"))
    assert editor.render(other).tobytes() == editor.render(Face(face.latent)).tobytes()
    assert "another generator" in editor.edit(other, "a smile").caution


@pytest.mark.parametrize("prompt", ["a big smile", "bangs", "a beard", "black hair", "glasses"])
def test_only_the_region_changes_and_clip_sees_the_prompt_in_the_photo(editor, man, face, prompt):
    edit = editor.edit(face, prompt)
    changed, region = difference(edit.photo, snapshot(man)) > 0, np.asarray(edit.photo_region)
    assert not changed[~region].any() and 0 < region.mean() < 0.25
    crops = torch.cat([face.photo.crop[0], face.photo.replaced_by(edit.photo).crop[0]])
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


def pasted(photo, before, after):
    plain = Texture((), torch.zeros(3, 1, 1))
    patch = paste(photo, Redrawing(before, after, torch.ones(64, 64)), plain, torch.zeros(256, 256))
    return apply_patches(photo.image, [patch])


def test_detail_stays_where_shapes_do_and_leaves_no_ghost_where_they_change(editor):
    edit = editor.edit(editor.sample(14), "a smile")
    marked, spots = edit.original.image, {"mouth": (512, 755), "forehead": (512, 300)}
    for x, y in spots.values():
        ImageDraw.Draw(marked).ellipse((x - 4, y - 4, x + 4, y + 4), (0, 255, 0))
    lighter = (1.1 * edit.focused.pixels).clamp(max=255).byte()
    result = pasted(Photo(marked, (frame(512 + 512j, 1024),)), edit.original.pixels, lighter)
    greenness = {name: np.dot(result.getpixel(xy), (-1, 1, 0)) for name, xy in spots.items()}
    assert greenness["forehead"] > 200 and greenness["mouth"] < 30


def test_an_edit_fades_out_before_the_frames_edge():
    wall = scene((900, 700))
    grey = torch.full((1024, 1024, 3), 100, dtype=torch.uint8)
    change = difference(pasted(Photo(wall, (frame(450 + 350j, 500, 20),)), grey, grey + 20), wall)
    assert change[350, 450] >= 18 and np.abs(np.diff(change)).max() <= 2


@pytest.fixture
def shown_as(editor):
    """Seed 14 with its picture, altered, as its photo. It needs no inversion."""

    def face_in(image):
        whole = frame(complex(*image.size) / 2, image.width)
        return replace(editor.sample(14), photo=Photo(image, (whole,)))

    return face_in


def fine_contrast(image, box):
    grey = image.convert("L")
    return difference(
        *(i.crop(box).convert("RGB") for i in (grey, grey.filter(ImageFilter.BoxBlur(2))))
    ).mean()


def test_what_is_drawn_has_the_photos_grain_and_sharpness(editor, man, shown_as):
    noise = np.random.default_rng(0).normal(0, 9, (1024, 1024, 1))
    grainy = Image.fromarray((np.asarray(man) + noise).clip(0, 255).astype("u1"))
    lens, frames, cheek = (360, 500, 420, 530), (300, 400, 720, 580), (330, 630, 390, 690)
    edited = editor.edit(shown_as(grainy), "sunglasses").photo
    assert np.asarray(edited.crop(lens)).mean() < 90
    assert 0.6 < fine_contrast(edited, lens) / fine_contrast(grainy, cheek) < 1.5

    sharp, soft = (
        editor.edit(shown_as(image), "glasses").photo
        for image in (man, man.filter(ImageFilter.GaussianBlur(5)))
    )
    assert fine_contrast(soft, frames) < 0.5 * fine_contrast(sharp, frames)


def test_grey_and_sepia_stay_so_unless_a_colour_is_asked_for(editor, man, shown_as):
    grey = shown_as(man.convert("L").convert("RGB"))
    edited = np.asarray(editor.edit(grey, "a cap, no makeup, much older").photo)
    assert (edited != np.asarray(grey.photo.image)).mean() > 0.1 and not np.ptp(
        edited, axis=2
    ).any()
    assert np.ptp(np.asarray(editor.edit(grey, "red lips").photo), axis=2).max() > 80

    def tone(image):
        return ImageOps.colorize(image.convert("L"), "#201000", "#fff0d8", "#a08060")

    sepia = editor.edit(shown_as(tone(man)), "a big smile").photo
    by_grey = np.asarray(sepia, int)[..., 0] - np.asarray(sepia, int)[..., 2]
    assert difference(sepia, tone(man)).max() > 60 and by_grey.min() > 20 and by_grey.max() < 75


def test_transparency_is_kept(editor, man, quick_inversion):
    cutout = man.resize((300, 300))
    cutout.putalpha(
        ImageOps.invert(Image.radial_gradient("L")).resize((300, 300)).point(lambda v: 3 * v - 180)
    )
    face = editor.invert(photo_forms.saved(cutout, "png"))
    assert editor.edit(face, "a beard", factor=0).photo.tobytes() == cutout.tobytes()
    edit = editor.edit(face, "blue hair")
    assert edit.photo.getchannel("A").tobytes() == cutout.getchannel("A").tobytes()
    changed = difference(edit.photo, cutout) > 0
    assert changed.any() and not changed[~np.asarray(edit.photo_region)].any()


def test_a_thing_in_front_of_the_face_is_not_painted_over(editor, man, shown_as):
    draw = ImageDraw.Draw(held := man.copy())
    draw.line((430, 830, 330, 1024), (25, 25, 28), 80)
    draw.ellipse((360, 740, 520, 900), (150, 150, 160))
    for x in range(385, 500, 14):
        draw.line((x, 770, x, 870), (40, 40, 45), 3)
    change = difference(editor.edit(shown_as(held), "a full beard").photo, held)
    assert change[785:855, 405:475].max() <= 2 and change[780:860, 620:680].mean() > 15


def test_glasses_come_off_with_no_ghost(editor):
    picture = editor.render(editor.sample(26))
    # Lines that the generator would not draw, so that only the photo's detail holds them.
    for left in (275, 520):
        box = left, 450, left + 215, 570
        ImageDraw.Draw(picture).rounded_rectangle(box, 40, outline="#0030ff", width=12)
    edited = np.asarray(editor.edit(editor.invert(picture), "no glasses").photo, int)
    rims = (np.asarray(picture) == (0, 0x30, 0xFF)).all(axis=2)
    assert (edited[rims][:, 2] > edited[rims][:, 0]).mean() < 0.03


def test_a_face_that_cannot_be_edited_well_gets_the_cause(editor, man, shown_as):
    donors = editor.models.fitted().donors
    seeds = donors.seeds[donors.traits[:, 2].topk(20).indices].tolist()
    turned = editor.generator.sample(seeds, 0.85).mean(dim=0)
    photos = {
        "px wide": man.resize((48, 48)),
        "blurred": man.filter(ImageFilter.GaussianBlur(20)),
        "too far aside": editor.render(Face(turned)),
    }
    for cause, photo in photos.items():
        assert cause in editor.edit(shown_as(photo), "red lips").caution
    assert not editor.edit(shown_as(man), "red lips").caution


@pytest.fixture(scope="module")
def e4e_file(tmp_path_factory):
    decoder = {f"decoder.{key}": tensor for key, tensor in seeded.narrow_stylegan2().items()}
    content = {"state_dict": seeded.state_dict("e4e") | decoder, "opts": {}}
    path = tmp_path_factory.mktemp("e4e") / "e4e.pt"
    torch.save(content | {"latent_avg": seeded.draw("avg", (18, 512))}, path)
    seeded.forget()
    yield path
    path.unlink()


def test_e4e_matches_the_reference_and_inverts_for_its_own_generator(
    e4e_file, man, quick_inversion
):
    network = read_e4e(e4e_file)
    latents = network(0.5 * seeded.draw("image", (1, 3, 256, 256))) - seeded.draw("avg", (18, 512))
    assert seeded.relative_error(latents, seeded.outputs("e4e")["w_plus"]) < 1e-4
    face = (editor := Editor.load(e4e_file, "cpu")).invert(snapshot(man))
    assert editor.render(face).tobytes() != editor.render(replace(face, detail=None)).tobytes()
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
