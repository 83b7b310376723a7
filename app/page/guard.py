"""Stands before Gradio, and lets through only the requests that the page and the API need.

Left open, its other routes would serve uploads, save a visitor's pictures under a link, or fetch
an address that a visitor names.
"""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from gradio.route_utils import MultiPartException  # type: ignore[attr-defined]
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.page.api import REFUSALS, refused_arguments
from app.page.uploads import MAX_REQUEST_BYTES, MAX_TOTAL_BYTES, MAX_UPLOAD_BYTES, stored_bytes

_READS = re.compile(
    r"/(|config|theme\.css|favicon\.ico|manifest\.json|robots\.txt|(assets|static|svelte)/.+"
    r"|gradio_api/(info|app_id|startup-events|upload_progress|queue/(data|status)|heartbeat/[\w-]+))"
    r"/?"
)
_WRITES = re.compile(r"/gradio_api/(queue/join|cancel|reset)")
_UPLOAD = "/gradio_api/upload"
_MAX_BODY_BYTES = MAX_UPLOAD_BYTES + MAX_REQUEST_BYTES


class Guard:
    """`api_index` is Gradio's number for the /edit endpoint."""

    def __init__(self, app: ASGIApp, uploads: Path, api_index: int) -> None:
        self._app = app
        self._uploads = uploads
        self._api_index = api_index
        self._uploading = RequestBodyLimitMiddleware(self._upload, _MAX_BODY_BYTES)
        self._writing = RequestBodyLimitMiddleware(self._write, _MAX_BODY_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(ClientDisconnect):
            await self._handler(scope)(scope, receive, send)

    def _handler(self, scope: Scope) -> ASGIApp:
        if scope["type"] != "http":
            return self._app
        path, posting = scope["path"], scope["method"] == "POST"
        if path == "/health":
            return JSONResponse({"status": "ok"})
        if posting and path == _UPLOAD:
            full = stored_bytes(self._uploads) > MAX_TOTAL_BYTES
            return _refusal(503, "Too many uploads. Try later.") if full else self._uploading
        if posting and _WRITES.fullmatch(path):
            return self._writing
        if not posting and _READS.fullmatch(path):
            return self._app
        return _refusal(404, "Not found.")

    async def _upload(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def next_part() -> Message:
            # Gradio deletes what it has received only after this one kind of error.
            try:
                message = await receive()
            except Exception as error:
                raise MultiPartException("The upload is over the maximum allowed size.") from error
            if message["type"] == "http.disconnect":
                raise MultiPartException("The upload was stopped.")
            return message

        await self._app(scope, next_part, send)

    async def _write(self, scope: Scope, receive: Receive, send: Send) -> None:
        body, size = b"", 0
        async for chunk in Request(scope, receive).stream():
            # Of an oversized one, only the end is kept: that is where a client says who it is.
            body, size = (body + chunk)[-MAX_REQUEST_BYTES:], size + len(chunk)
        if status := 413 if size > MAX_REQUEST_BYTES else self._status_of(body):
            if not (refused := self._as_refused_call(body, status)):
                return await _refusal(status, REFUSALS[status])(scope, receive, send)
            body = refused
        pending: list[Message] = [{"type": "http.request", "body": body}]

        async def again() -> Message:
            return pending.pop() if pending else await receive()

        return await self._app(scope, again, send)

    def _status_of(self, body: bytes) -> int | None:
        try:
            json.loads(body, object_hook=self._check_file)
        except (ValueError, TypeError, OSError, RecursionError):
            return 400
        return None

    def _check_file(self, fields: dict[str, Any]) -> None:
        if "path" in fields and Path(fields["path"]).resolve().parents[1:2] != (self._uploads,):
            raise ValueError

    def _as_refused_call(self, body: bytes, status: int) -> bytes | None:
        """gradio_client shows an error's cause only if the endpoint itself raises it."""
        index = re.findall(rb'"fn_index": ?(\d{1,9})', body)
        session = re.findall(rb'"session_hash": ?"([\w-]{1,64})"', body)
        if not (index and session and int(index[-1]) == self._api_index):
            return None
        call = {"fn_index": self._api_index, "session_hash": session[-1].decode()}
        return json.dumps({"data": refused_arguments(status), **call}).encode()


def _refusal(status: int, text: str) -> ASGIApp:
    return JSONResponse({"detail": text}, status)
