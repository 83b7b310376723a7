"""A result that asks for each output when it is first read."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ppe_core.editing.result import Result
from ppe_core.editing.saving import result_files, write_result
from ppe_core.editing.steps import USUAL_OUTPUTS, Request


@dataclass(frozen=True, eq=False)
class Edit(Result):
    """Pickling draws what is left and leaves `_run` behind, so the copy needs no editor."""

    _run: Callable[[Request], Result] | None = field(repr=False)

    @classmethod
    def lazily(cls, run: Callable[[Request], Result], request: Request) -> "Edit":
        return cls(**_fields_of(run(replace(request, outputs=()))), _run=run)

    def output(self, name: str) -> Any:
        if name not in self.outputs and self._run:
            self.outputs.update(self._run(replace(self.request, outputs=[name])).outputs)
        return super().output(name)

    @cached_property
    def previous(self) -> "Edit | None":
        """The edit before the last step."""
        if not (self._run and self.steps[:-1]):
            return None
        return self.lazily(self._run, replace(self.request, steps=self.steps[:-1]))

    @property
    def history(self) -> list["Edit"]:
        """The edit after each step, oldest first. Read in this order, each step is drawn once."""
        return [*(self.previous.history if self.previous else ()), self]

    def following(self, previous: "Edit") -> "Edit":
        """Shares the pictures that `previous` has drawn already."""
        if previous.steps == self.steps[:-1] and previous.provenance == self.provenance:
            vars(self)["previous"] = previous
        return self

    def result(self) -> Result:
        """With every usual output."""
        outputs = {name: self.output(name) for name in USUAL_OUTPUTS}
        request = replace(self.request, outputs=USUAL_OUTPUTS)
        return replace(Result(**_fields_of(self)), request=request, outputs=outputs)

    def save(self, folder: str | Path, force: bool = False, animate: bool = False) -> None:
        """Writes the pictures, latents, steps and report, as `ppe edit` does."""
        write_result(Path(folder).expanduser(), result_files(self, animate), force)

    def __getstate__(self) -> dict[str, Any]:
        for edit in self.history:
            edit.result()
        return {**_fields_of(self), "previous": self.previous, "_run": None}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Edit) or self.request != other.request:
            return False
        return self is other or self.result() == other.result()

    def __hash__(self) -> int:
        return hash(self.request)


def _fields_of(result: Result) -> dict[str, Any]:
    return {each.name: getattr(result, each.name) for each in fields(Result)}
