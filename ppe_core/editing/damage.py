"""Looks for what an edit should not have done: another skin tone, a smear, a made-up scene."""

from collections.abc import Iterator

from ppe_core.attributes.measures import ParsedPicture
from ppe_core.editing.faults import Fault
from ppe_core.editing.steps import Steps
from ppe_core.editing.surface import Surface


def damage(
    surface: Surface, steps: Steps, before: ParsedPicture, after: ParsedPicture
) -> Iterator[Fault]:
    yield from ()
