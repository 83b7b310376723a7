"""Stands before Gradio, and lets through only the requests that the page and the API need.

Left open, its other routes would serve uploads, save a visitor's pictures under a link, or fetch
an address that a visitor names.
"""

import json
import re
from pathlib import Path
from typing import Any

from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.page.uploads import MAX_TOTAL_BYTES, MAX_UPLOAD_BYTES, stored_bytes

MAX_REQUEST_BYTES = 1 << 20
_READS = re.compile(
    r"/(|config|theme\.css|favicon\.ico|manifest\.json|robots\.txt|(assets|static|svelte)/.+"
    r"|gradio_api/(info|app_id|startup-events|upload_progress|queue/(data|status)|heartbeat/[\w-]+))"
    r"/?"
)
_WRITES = re.compile(r"/gradio_api/(queue/join|cancel|reset)")
_UPLOAD = "/gradio_api/upload"


class Guard:
    def __init__(self, app: ASGIApp, uploads: Path) -> None:
        self._app = app
        self._uploads = uploads
        self._uploading = RequestBodyLimitMiddleware(app, MAX_UPLOAD_BYTES + MAX_REQUEST_BYTES)
        self._writing = RequestBodyLimitMiddleware(self._with_checked_files, MAX_REQUEST_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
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

    async def _with_checked_files(self, scope: Scope, receive: Receive, send: Send) -> None:
        body = await Request(scope, receive).body()
        try:
            json.loads(body, object_hook=self._check_file)
        except (ValueError, TypeError, OSError, RecursionError):
            refusal = _refusal(400, "A request is JSON, and may name only files that it uploaded.")
            return await refusal(scope, receive, send)
        pending: list[Message] = [{"type": "http.request", "body": body}]

        async def again() -> Message:
            return pending.pop() if pending else await receive()

        return await self._app(scope, again, send)

    def _check_file(self, fields: dict[str, Any]) -> None:
        if "path" in fields and Path(fields["path"]).resolve().parents[1:2] != (self._uploads,):
            raise ValueError


def _refusal(status: int, text: str) -> ASGIApp:
    return JSONResponse({"detail": text}, status)
