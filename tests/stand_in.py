"""A server on loopback that answers as the hub and Google Drive do."""

import hashlib
from contextlib import suppress

import huggingface_hub.constants

from ppe_core.files import download
from tests.loopback import Loopback, QuietHandler


class StandIn(Loopback):
    def __init__(self):
        self.files = {}
        self.cut_short = False
        self.requests = 0
        stand_in = self

        class Handler(QuietHandler):
            def do_HEAD(self):
                stand_in.requests += 1
                path = self.path.replace("/resolve/main/", "/")
                content = next((c for a, c in stand_in.files.items() if path.endswith(a)), None)
                self.send_response(404 if content is None else 200)
                self.send_header("Content-Length", str(len(content or b"")))
                self.send_header("ETag", hashlib.sha256(content or b"").hexdigest())
                self.send_header("X-Repo-Commit", "0" * 40)
                self.end_headers()
                return content or b""

            def do_GET(self):
                content = self.do_HEAD()
                with suppress(ConnectionError):
                    self.wfile.write(
                        content[: len(content) // 2] if stand_in.cut_short else content
                    )

        super().__init__(Handler)

    def publish(self, source, content):
        self.files[source.address] = content

    def replace_hosts(self, patch):
        template = self.url + "/{repo_id}/resolve/{revision}/{filename}"
        patch.setenv("HF_ENDPOINT", self.url)
        patch.setattr(huggingface_hub.constants, "ENDPOINT", self.url)
        patch.setattr(huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        patch.setattr(download, "DRIVE_URL", f"{self.url}/download?id=")
