"""A server on loopback that takes a Space as the hub does: binary files only through LFS."""

import base64
import json

import huggingface_hub.constants

from tests.loopback import Loopback, QuietHandler


class StandInSpace(Loopback):
    token = "hf_stand_in"

    def __init__(self):
        self.files, self.blobs, self.created = {}, {}, None
        hub = self

        class Handler(QuietHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                allowed = self.command == "PUT" or hub.token in self.headers.get(
                    "Authorization", ""
                )
                status, answer = hub.answer(self.path.split("?")[0], body) if allowed else (401, {})
                content = json.dumps(answer).encode()
                self.send_response(status)
                self.send_header("Content-Length", str(len(content)))
                if status == 404:
                    self.send_header("X-Error-Code", "RepoNotFound")
                self.end_headers()
                self.wfile.write(content)

            do_POST = do_PUT = do_GET

        super().__init__(Handler)

    def answer(self, path, body):
        if path == "/api/repos/create":
            self.created = json.loads(body)
            return 200, {"url": f"{self.url}/spaces/me/demo"}
        if not self.created:
            return 404, {}
        if "/tree/" in path:
            return 200, [{"type": "file", "path": p, "size": 0, "oid": "0"} for p in self.files]
        if "/preupload/" in path:
            return 200, {"files": [self._mode(file["path"]) for file in json.loads(body)["files"]]}
        if path.endswith("/lfs/objects/batch"):
            objects = [
                {**item, "actions": {"upload": {"href": f"{self.url}/blobs/{item['oid']}"}}}
                for item in json.loads(body)["objects"]
            ]
            return 200, {"transfer": "basic", "objects": objects}
        if path.startswith("/blobs/"):
            self.blobs[path.removeprefix("/blobs/")] = body
        if "/commit/" in path:
            for line in map(json.loads, body.splitlines()):
                self._apply(line["key"], line["value"])
            return 200, {"commitUrl": f"{self.url}/spaces/me/demo/commit/0", "commitOid": "0"}
        return 200, {"id": "me/demo"}

    def _mode(self, path):
        binary = path.endswith((".safetensors", ".jpg"))
        return {"path": path, "uploadMode": "lfs" if binary else "regular", "shouldIgnore": False}

    def _apply(self, action, file):
        if action == "file":
            self.files[file["path"]] = base64.b64decode(file["content"]).decode().encode()
        elif action == "lfsFile":
            self.files[file["path"]] = self.blobs[file["oid"]]
        elif action == "deletedFile":
            del self.files[file["path"]]

    def replace_hub(self, patch):
        patch.setattr(huggingface_hub.constants, "ENDPOINT", self.url)
        patch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_XET", True)
        patch.setenv("HF_TOKEN", "hf_wrong")
