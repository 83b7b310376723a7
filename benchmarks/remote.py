"""The page's server from outside: starting one, and calling it as the browser does."""

import json
import secrets
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx

PPE = (sys.executable, "-um", "app")


@contextmanager
def started(*options: object) -> Iterator[tuple[str, int]]:
    """A server's address and process id, once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    plain = ("--generator", "mobile", "--identity", "none")
    command = [*PPE, "serve", "--port", str(port), *plain, *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            next(iter(server.stdout or ()))
            yield f"http://127.0.0.1:{port}", server.pid
        finally:
            server.terminate()


class Visitor:
    """One browser tab, without the browser."""

    def __init__(self, address: str) -> None:
        self.session = secrets.token_hex(6)
        self.http = httpx.Client(base_url=address, timeout=900)
        config = self.http.get("/config").json()
        self._handlers = {
            str(handler["api_name"]).strip("_"): handler for handler in config["dependencies"]
        }
        self._states = {part["id"] for part in config["components"] if part["type"] == "state"}

    def call(self, name: str, *values: object, event: object = None) -> list[Any]:
        """A handler's outputs. `values` are its inputs, but for those that the server holds."""
        handler, given = self._handlers[name], iter(values)
        request = {
            "data": [None if part in self._states else next(given) for part in handler["inputs"]],
            "event_data": event,
            "fn_index": handler["id"],
            "session_hash": self.session,
        }
        self.http.post("/gradio_api/queue/join", json=request).raise_for_status()
        session = {"session_hash": self.session}
        with self.http.stream("GET", "/gradio_api/queue/data", params=session) as stream:
            # Split as bytes: JSON may hold characters that text counts as line ends.
            lines = stream.read().split(b"\n")
        messages = [json.loads(line[5:]) for line in lines if line.startswith(b"data:")]
        (last,) = [message for message in messages if message["msg"] == "process_completed"]
        if not last["success"]:
            raise RuntimeError(f"{name} failed: {last['output']}")
        return list(last["output"]["data"])

    def upload(self, path: Path) -> dict[str, Any]:
        with path.open("rb") as file:
            answer = self.http.post("/gradio_api/upload", files={"files": (path.name, file)})
        return {"path": answer.raise_for_status().json()[0], "meta": {"_type": "gradio.FileData"}}

    def edit(self, prompt: str, factor: float = 3.0) -> dict[str, Any]:
        """Every picture that the page would show, by name."""
        shown: dict[str, Any] = {}
        for outputs in (self.call("draw", prompt, factor), self.call("focus", factor)):
            pictures, photos, note = outputs[:3]
            if "problem" in str(note):
                raise ValueError(note)
            shown |= pictures | photos
        return {name: p for name, p in shown.items() if isinstance(p, dict) and "source" in p}
