"""The smallest control API: the four required calls, and no capabilities.

    CONTROL_TOKEN=secret python3 adapter.py PORT PLATFORM

To adapt your own implementation, rewrite `Platform`. The one here asks a bythebook reference
server, whose target file is PLATFORM, so that the example runs as it stands.
"""

import hmac
import json
import os
import sys
import tomllib
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class UnknownIdError(Exception):
    """A user or an app that does not exist."""


class Platform:
    """Makes users, apps and credentials in the implementation."""

    def __init__(self, target_file: Path) -> None:
        self.control = tomllib.loads(target_file.read_text())["control"]
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def new_user(self) -> Json:
        """Returns {"user_id": a lowercase UUID, "handle": a name of its own}."""
        return self._ask("users", {})

    def new_app(self, owner_id: str, access_mode: str) -> Json:
        """Returns {"app_id": a lowercase UUID}."""
        return self._ask("apps", {"owner_id": owner_id, "access_mode": access_mode})

    def sign_in(self, service: str, user_id: str, app_id: str | None) -> Json:
        """Returns {"headers": what that person sends, through the app if one is given}."""
        return self._ask("credentials", {"service": service, "kind": "user", "user_id": user_id, "app_id": app_id})

    def _ask(self, path: str, body: Json) -> Json:
        headers = {"Authorization": f"Bearer {self.control['token']}"}
        request = urllib.request.Request(f"{self.control['url']}/v1/{path}", json.dumps(body).encode(), headers)
        try:
            with self.opener.open(request) as response:
                answer: Json = json.load(response)
        except urllib.error.HTTPError as error:
            raise (UnknownIdError if error.code == 404 else ValueError)(path) from error
        return answer


def answer(platform: Platform, call: str, body: Json) -> tuple[int, Json]:
    """The status and body for a call such as "POST /v1/users"."""
    match call:
        case "GET /v1/capabilities":
            return 200, {"capabilities": []}
        case "POST /v1/users":
            return 200, platform.new_user()
        case "POST /v1/apps":
            return 200, platform.new_app(body["owner_id"], body.get("access_mode", "public"))
        case "POST /v1/credentials" if body["kind"] == "user":
            return 200, platform.sign_in(body["service"], body["user_id"], body.get("app_id"))
    return 404, {"error": "no such call"}


class Handler(BaseHTTPRequestHandler):
    platform: Platform
    token: str

    def do_GET(self) -> None:
        self.do_POST()

    def do_POST(self) -> None:
        text = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            if hmac.compare_digest(self.headers.get("Authorization", ""), f"Bearer {self.token}"):
                status, body = answer(self.platform, f"{self.command} {self.path}", json.loads(text or "{}"))
            else:
                status, body = 401, {"error": "wrong token"}
        except UnknownIdError:
            status, body = 404, {"error": "unknown id"}
        except (KeyError, TypeError, ValueError) as error:
            status, body = 400, {"error": f"bad request: {error}"}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, format: str, *args: object) -> None:
        """Keeps quiet: a check makes thousands of calls."""


class Server(ThreadingHTTPServer):
    # Scenarios run side by side, and the default backlog of 5 would drop their connections.
    request_queue_size = 128


if __name__ == "__main__":
    Handler.platform, Handler.token = Platform(Path(sys.argv[2])), os.environ["CONTROL_TOKEN"]
    Server(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
