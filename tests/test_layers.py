import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ppe_core import InputError
from ppe_core.layers import (
    apply_edit,
    check_factor,
    describe_layers,
    l1_norm,
    l2_norm,
    parse_layers,
)

row_sets = st.sets(st.integers(0, 17)).map(lambda rows: tuple(sorted(rows)))


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("medium", (4, 5, 6, 7)),
        (" 4 - 7 ", (4, 5, 6, 7)),
        ("Coarse, 17", (0, 1, 2, 3, 17)),
        ("fine", tuple(range(8, 18))),
        ("none", ()),
        ([9, "coarse"], (0, 1, 2, 3, 9)),
    ],
)
def test_parses_names_and_rows(text, rows):
    assert parse_layers(text) == rows


@pytest.mark.parametrize("text", ["", "18", "7-4", "-1", "middle", "4-", "1.5", "auto,fine", None])
def test_refuses_other_layers(text):
    with pytest.raises(InputError, match="names no layers"):
        parse_layers(text)


@given(row_sets)
def test_description_reads_back(rows):
    assert parse_layers(describe_layers(rows)) == rows


@given(st.text("0123456789-, coarsefin²٣", max_size=10))
def test_any_text_gives_rows_or_a_clear_error(text):
    try:
        assert set(parse_layers(text)) <= set(range(18))
    except InputError as error:
        assert "names no layers" in str(error)


@given(row_sets, st.floats(-10, 10))
def test_equations(rows, factor):
    latent, direction = torch.randn(2, 18, 512, generator=torch.Generator().manual_seed(0))
    latent[:, 0] = -0.0
    edited = apply_edit(latent, direction, factor, rows)
    for row in range(18):
        if row in rows and factor:
            expected = latent[row].double() + 0.1 * factor * direction[row].double()
            assert torch.allclose(edited[row].double(), expected, atol=1e-5)
        else:
            assert edited[row].numpy().tobytes() == latent[row].numpy().tobytes()


def test_norms():
    change = torch.zeros(18, 512)
    change[4:8] = -0.5
    assert float(l1_norm(change)) == pytest.approx(0.5 * 4 / 18)
    assert float(l2_norm(change)) == pytest.approx(512**0.5)


@pytest.mark.parametrize("factor", [10.01, -11, float("nan"), float("inf"), "3", None, 10**400])
def test_refuses_factors_past_the_limits(factor):
    with pytest.raises(InputError, match="from -10 to 10"):
        check_factor(factor)
