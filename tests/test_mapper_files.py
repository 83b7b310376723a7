import argparse
import pickle

import pytest
import safetensors.torch
import torch

from ppe_core import Editor, Face, InputError
from ppe_core.files.folders import SHIPPED
from ppe_core.files.mapper_checkpoint import mapper_file, read_mapper
from ppe_core.mappers.levels import trained_direction
from ppe_core.mappers.trained import find_mappers
from ppe_core.prompts.grammar import describe
from tests import seeded

W_PLUS = 0.5 * seeded.draw("w_plus", (1, 18, 512))
DELTA = seeded.outputs("mapper")["delta"]


@pytest.mark.parametrize("form", ["pt", "namespace", "paddle2", "paddle4"])
def test_matches_the_reference_through_the_editor(tmp_path, form):
    content, path = seeded.published_mapper(), tmp_path / "published.pt"
    content["state_dict"]["decoder.input.input"] = torch.ones(1)
    if form == "namespace":
        content["opts"] = argparse.Namespace(**content["opts"])
    torch.save(content, path)
    if form.startswith("paddle"):
        path = tmp_path / "mapper_bangs.pdparams"
        path.write_bytes(pickle.dumps(seeded.paddle_mapper(), protocol=int(form[-1])))
    torch.save({"g_ema": seeded.narrow_stylegan2()}, tmp_path / "generator.pt")
    edit = Editor.load(tmp_path / "generator.pt").edit(Face(W_PLUS[0]), "bangs", mapper=path)
    assert seeded.relative_error(edit.baseline.latent - W_PLUS[0], 0.3 * DELTA[0]) < 1e-4
    assert "bangs" in read_mapper(path).prompt
    assert edit.report()["scores"] is None


def test_a_disabled_level_gives_zeros(tmp_path):
    state = {k: t for k, t in seeded.state_dict("mapper").items() if "fine" not in k}
    torch.save({"state_dict": state, "opts": {}}, tmp_path / "a.pt")
    direction = trained_direction(read_mapper(tmp_path / "a.pt"), W_PLUS)
    assert seeded.relative_error(direction[:, :8], DELTA[:, :8]) < 1e-4
    assert not direction[:, 8:].any()


def test_a_single_mapper_serves_all_rows(tmp_path):
    state = seeded.state_dict("mapper")
    single = {k.replace("course_", ""): t for k, t in state.items() if "course" in k}
    torch.save({"state_dict": single, "opts": {}}, tmp_path / "a.pt")
    # Rows that repeat the coarse ones in the same proportions have the same root mean square.
    coarse = W_PLUS[:, :4]
    spread = coarse.square().mean(dim=1, keepdim=True).sqrt()
    direction = trained_direction(
        read_mapper(tmp_path / "a.pt"), torch.cat([coarse] * 4 + [spread] * 2, dim=1)
    )
    assert seeded.relative_error(direction[:, 12:16], DELTA[:, :4]) < 1e-4


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        ({"mapper.mapper_0.mapping.1.weight": torch.ones(2, 2)}, "style-space"),
        ({"mapper.fine_mapping.mapping.1.weight": torch.ones(512, 512)}, "it lacks"),
        ({"encoder.weight": torch.ones(1)}, "not a StyleCLIP or PPE mapper"),
    ],
)
def test_refusals(tmp_path, state, cause):
    torch.save({"state_dict": state}, tmp_path / "a.pt")
    with pytest.raises(InputError, match=cause):
        read_mapper(tmp_path / "a.pt")


def test_mappers_in_weights_are_listed_under_their_prompts(editor, own_folders):
    torch.save(seeded.published_mapper("Mohawk hairstyle"), own_folders / "weights/x.pt")
    (own_folders / "weights/broken.pt").write_text("nothing")
    listed = {path.name: describe(prompt) for path, prompt in find_mappers().items()}
    assert listed["x.pt"] == "mohawk hairstyle" and "broken.pt" not in listed
    # It was trained on config-f, so the student does not take it unasked.
    assert editor.edit(editor.sample(1), "mohawk hairstyle", layers="all").mapper == "instant"


@pytest.mark.parametrize("name", ["a.pt", "a.pdparams", "a"])
def test_our_mapper_is_the_same_under_any_name(tmp_path, name):
    ours = SHIPPED / "mappers/bangs.safetensors"
    (tmp_path / name).write_bytes(ours.read_bytes())
    renamed, original = read_mapper(tmp_path / name), read_mapper(ours)
    assert (renamed.prompt, renamed.scale) == ("bangs", 1 / 3)
    assert torch.equal(trained_direction(renamed, W_PLUS), trained_direction(original, W_PLUS))


def test_our_weights_without_their_scale_are_refused(tmp_path):
    weights = safetensors.torch.load_file(SHIPPED / "mappers/bangs.safetensors")
    torch.save(weights, tmp_path / "a.pt")
    with pytest.raises(InputError, match="unknown tensor"):
        read_mapper(tmp_path / "a.pt")


def test_a_published_mapper_loses_nothing_by_its_name_or_by_being_saved(tmp_path):
    with (tmp_path / "a.safetensors").open("wb") as file:
        torch.save(seeded.published_mapper(), file)
    published = read_mapper(tmp_path / "a.safetensors")
    (tmp_path / "b").write_bytes(mapper_file(published))
    assert read_mapper(tmp_path / "b").fingerprint == published.fingerprint
    assert seeded.relative_error(trained_direction(published, W_PLUS), DELTA) < 1e-4
