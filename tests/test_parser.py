import cmath

import pytest
import torch
from PIL import Image
from torch.nn import functional

from benchmarks.portraits import scene
from ppe_core.builders.parser.build import build_parser
from ppe_core.builders.parser.mesh import VARIABLE
from ppe_core.builders.parser.optimising import optimise
from ppe_core.builders.parser.stages import Stages
from ppe_core.errors import InputError
from ppe_core.networks.generators.base import resize, to_pixels
from ppe_core.networks.generators.loading import load_mobile
from ppe_core.parts.matting import matte
from ppe_core.parts.parser import LANDMARKS, PARTS, load_parser
from ppe_core.photos.frames import Frame, pixel_centres, sample
from ppe_core.photos.mtcnn import load_mtcnn
from ppe_core.photos.parsing import parse_photo
from ppe_core.photos.photo import Photo
from ppe_core.progress import silent

CPU = torch.device("cpu")
HAIR = PARTS.index("hair")
LONG_HAIR, SMILE, GLASSES, BEARD = 0, 22, 42, 33


@pytest.fixture(scope="module")
def draw(sandbox):
    generator = load_mobile("cpu")
    return lambda seed: resize(generator.synthesize(generator.sample([seed])), 512).clamp(-1, 1)


def parse(picture):
    return load_parser(CPU).parse(resize(picture, 256))


def mask(parsing, part):
    return parsing.probabilities.argmax(dim=0) == PARTS.index(part)


def overlap(first, second):
    return float((first & second).sum() / (first | second).sum())


def as_image(picture):
    return Image.fromarray(to_pixels(picture)[0].numpy())


def in_frame(parsing, frame, part):
    """The part's mask in a frame, at 256 px."""
    left, top, right, bottom = parsing.box
    places = frame.to_photo(pixel_centres(256, 256) / 256) - complex(left, top)
    shares = torch.view_as_real(places) / torch.tensor([right - left, bottom - top])
    found = sample(parsing.probabilities[None], shares, "bilinear")[0].argmax(dim=0)
    return (found == PARTS.index(part)) & ((shares >= 0) & (shares <= 1)).all(dim=2)


def test_a_parsing_is_a_distribution_and_repeats(draw):
    first, second = parse(draw(SMILE)), parse(draw(SMILE))
    assert first.probabilities.shape == (len(PARTS), 256, 256)
    assert torch.allclose(first.probabilities.sum(dim=0), torch.ones(()), atol=1e-4)
    assert torch.equal(first.probabilities, second.probabilities)


def test_landmarks_agree_with_the_face_detector_and_lie_on_their_parts(draw):
    picture = resize(draw(SMILE), 256)
    parsing = parse(picture)
    eyes = torch.view_as_real(load_mtcnn().find(picture, 60)[0, :2]) / 256
    assert (parsing.landmarks[LANDMARKS["irises"]] - eyes).norm(dim=1).max() < 0.03
    for part in ("irises", "left brow", "right brow", "nose", "lips"):
        centre = mask(parsing, part).nonzero().float().mean(dim=0).flip(0) / 256
        assert (centre - parsing.landmarks[LANDMARKS[part]].mean(dim=0)).norm() < 0.03, part


def test_lips_leave_out_the_teeth(draw):
    picture = draw(SMILE)
    red, green, _ = picture[0] / 2 + 0.5
    parsing = parse(picture)
    corners = (512 * parsing.landmarks[LANDMARKS["mouth"]]).long()
    (left, top), (right, bottom) = corners.aminmax(dim=0)
    white = ((green > 0.85 * red) & (green > 0.55))[top:bottom, left:right]
    lips = matte(picture, parsing.probabilities[PARTS.index("lips")])
    assert white.sum() > 300
    assert lips[top:bottom, left:right][white].mean() < 0.05
    assert lips.sum() > 1000


@pytest.mark.parametrize(("seed", "part"), [(GLASSES, "glasses"), (BEARD, "facial hair")])
def test_a_part_is_found_only_on_a_face_that_has_it(draw, seed, part):
    parsing = parse(draw(seed))
    assert mask(parsing, part).sum() > 1500
    assert mask(parsing, "irises").sum() > 40
    assert mask(parse(draw(LONG_HAIR)), part).sum() < 20


@pytest.mark.parametrize(("side", "turn"), [(400, 0.2), (1500, -0.3), (400, 1.5)])
def test_a_photo_has_the_parts_of_the_face_in_it(draw, side, turn):
    picture, frame = draw(LONG_HAIR), Frame(side * (1.3 + 0.9j), cmath.rect(side, turn))
    image = scene((3 * side, 2 * side), (as_image(picture), frame))
    parsing = parse_photo(Photo(image, (frame,)), CPU)
    assert torch.allclose(parsing.probabilities.sum(dim=0), torch.ones(()), atol=1e-4)
    for part, least in (("hair", 0.85), ("lips", 0.75), ("irises", 0.55)):
        assert overlap(in_frame(parsing, frame, part), mask(parse(picture), part)) > least, part


def test_hair_below_the_frame_is_found(draw):
    picture = draw(LONG_HAIR)
    strip = picture[:, :, -64:]
    longer = torch.cat([picture, *[strip.flip(2), strip] * 2], dim=2)
    parsing = parse_photo(Photo(as_image(longer), (Frame(256 + 256j, 512),)), CPU)
    assert parsing.box[3] > 720
    assert in_frame(parsing, Frame(256 + 768j, 512), "hair").sum() > 2000


def test_a_neighbours_hair_is_left_out(draw):
    own, other = Frame(300 + 300j, 400), Frame(620 + 300j, 400)
    image = scene((900, 600), (as_image(draw(SMILE)), other), (as_image(draw(LONG_HAIR)), own))
    parsing = parse_photo(Photo(image, (own, other)), CPU)
    assert overlap(in_frame(parsing, own, "hair"), mask(parse(draw(LONG_HAIR)), "hair")) > 0.8
    assert in_frame(parsing, other, "hair")[:, 80:].sum() < 50


def test_a_matte_moves_a_rough_edge_to_the_pictures_own():
    distance = (pixel_centres(1024, 768) - (500 + 400j)).abs()
    noise = torch.randn(1, 3, 768, 1024, generator=torch.Generator().manual_seed(0))
    image = torch.where(distance < 200, -0.6, 0.4) + 0.03 * noise
    rough = functional.avg_pool2d((distance < 205).float()[None], 4)[0]
    alpha = matte(image, rough)
    assert alpha[(distance > 201) & (distance < 215)].mean() < 0.05
    assert alpha[(distance > 185) & (distance < 199)].mean() > 0.95
    assert (alpha[distance > 240] == 0).all()
    assert (alpha[distance < 170] == 1).all()


def test_a_matte_keeps_the_rough_edge_where_the_picture_has_none():
    rough = torch.zeros(256, 256)
    assert not matte(torch.zeros(1, 3, 5, 7), rough).any()
    rough[:, :100] = 1
    alpha = matte(torch.zeros(1, 3, 1024, 1024), rough)
    assert alpha[:, :392].min() > 0.95
    assert alpha[:, 408:].max() < 0.05


def test_a_stopped_training_resumes_to_the_same_weights(tmp_path):
    def train(folder, progress):
        torch.manual_seed(0)
        network = torch.nn.Linear(4, 1)

        def loss(step):
            return (network(torch.randn(8, 4)) - 1).square().mean()

        return optimise(Stages(tmp_path / folder, progress), "Test", network, loss, 150, 0.01)

    def stop(task, done, total):
        if done == 120:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        train("stopped", stop)
    steps = []
    resumed = train("stopped", lambda task, done, total: steps.append(done))
    assert steps[0] == 101
    assert torch.equal(resumed.weight, train("whole", silent).weight)


def test_a_rebuild_without_mediapipe_says_how_to_get_it(monkeypatch):
    monkeypatch.delenv(VARIABLE, raising=False)
    with pytest.raises(InputError, match=VARIABLE):
        build_parser(silent)
