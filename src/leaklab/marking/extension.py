"""The Jupyter Server extension: the marking page at /leaklab/mark, behind Jupyter's own login.

Every server in the environment loads this, a student's too, so it imports the rest on first use.
"""

import asyncio
import getpass
import json
import re
import secrets
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from tornado import web
from tornado.httputil import HTTPHeaders, HTTPServerRequest

if TYPE_CHECKING:
    from collections.abc import Callable

    from leaklab.marking.service import Service

PATH = "leaklab/mark"
_COOKIE = "leaklab-marker"


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    folder, app = Path.cwd(), server.web_app  # the formgrader finds its course there too

    @cache
    def service() -> "Service":
        from leaklab.marking.service import Service

        return Service(folder, server.log)

    root = url_path_join(server.base_url, PATH)
    route = f"{re.escape(root)}(?:/([^/]*))?/?"
    app.add_handlers(".*$", [(route, MarkingHandler, {"service": service, "root": root})])
    guard: Any = partial(FormgraderGuard, settings=app.settings, service=service)
    viewer: Any = partial(LinksToViewer, base=server.base_url)
    app.add_transform(guard)
    app.add_transform(viewer)


class MarkingHandler(JupyterHandler):
    auth_resource = "contents"  # marks are as much the server's files as the gradebook is

    def initialize(self, service: "Callable[[], Service]", root: str) -> None:
        self._service, self._root = service, root

    @web.authenticated
    @authorized
    async def get(self, assignment: str | None) -> None:
        await self._reply(assignment or "", is_post=False)

    @web.authenticated
    @authorized
    async def post(self, assignment: str | None) -> None:
        await self._reply(assignment or "", is_post=True)

    async def _reply(self, assignment: str, *, is_post: bool) -> None:
        from leaklab.marking.service import Request
        from leaklab.marking.visit import Where

        query = {name: self.get_query_arguments(name) for name in self.request.query_arguments}
        form = {name: self.get_body_arguments(name) for name in self.request.body_arguments}
        # With a token or a password, Jupyter makes up a new user for each browser.
        user, nonce = self.current_user, secrets.token_urlsafe()
        login = "" if user.name.startswith("Anonymous ") else user.username
        marker = unquote(self.get_cookie(_COOKIE) or "") or login or _account()
        request = Request(
            *(Where.of(self._root, assignment, query), marker, login, form if is_post else None),
            is_fresh="X-Marking" not in self.request.headers,
            page_values={"nonce": nonce, "xsrf": self.xsrf_token.decode()},
        )
        reply = await asyncio.wrap_future(self._service().serve(request))
        if reply.marker != marker:
            self.set_cookie(_COOKIE, quote(reply.marker), path=self._root, expires_days=365)
        self.set_status(reply.status)
        self.set_header("Cache-Control", "no-store")
        self.set_header(
            "Content-Security-Policy",
            f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'unsafe-inline'; "
            "img-src data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
            "frame-ancestors 'self'",
        )
        await self.finish(reply.html.encode(errors="replace"))


def _account() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "marker"


class LinksToViewer(web.OutputTransform):
    """Makes the class report's links work in JupyterLab.

    Jupyter shows an HTML file where it can send no referrer, and gives no file to a request that
    lacks one. Its own viewer, which any link may open, is behind the same login.
    """

    def __init__(self, request: HTTPServerRequest, base: str) -> None:
        page = re.fullmatch(rf"{re.escape(base)}files/(.+\.html)", request.path)
        is_link = request.method == "GET" and "Referer" not in request.headers
        self._viewer = f"{base}view/{page[1]}" if page and is_link else ""

    def transform_first_chunk(
        self, status_code: int, headers: HTTPHeaders, chunk: bytes, finishing: bool
    ) -> tuple[int, HTTPHeaders, bytes]:
        if status_code == 403 and self._viewer:
            status_code, headers["Location"] = 302, self._viewer
        return status_code, headers, chunk


class FormgraderGuard(web.OutputTransform):
    """Keeps the formgrader from showing old marks, which its next save would write over new ones.

    It also has what the formgrader saves kept in the history, and shown on feedback pages.
    """

    def __init__(
        self, request: HTTPServerRequest, settings: dict[str, Any], service: "Callable[[], Service]"
    ) -> None:
        self._method, self._settings, self._service = request.method, settings, service
        self._path = request.path.removeprefix(settings["base_url"].rstrip("/"))

    def transform_first_chunk(
        self, status_code: int, headers: HTTPHeaders, chunk: bytes, finishing: bool
    ) -> tuple[int, HTTPHeaders, bytes]:
        if not self._path.startswith(("/formgrader/api/", "/formgrader/submissions/")):
            return status_code, headers, chunk
        headers["Cache-Control"] = "no-store"
        if gradebook := self._settings.get("nbgrader_gradebook"):
            gradebook.db.expire_all()  # its one session would go on giving the rows it has read
        if status_code == 200 and self._path == "/formgrader/api/grades":
            self._service().before_formgrader()
        is_save = self._method == "PUT" and re.match("/formgrader/api/(grade|comment)/", self._path)
        if status_code == 200 and is_save and "Content-Encoding" not in headers:
            saved = json.loads(chunk)
            waits = self._service().after_formgrader(saved)
            if waits and "needs_manual_grade" in saved:
                chunk = json.dumps(saved | {"needs_manual_grade": True}).encode()
                headers["Content-Length"] = str(len(chunk))
        return status_code, headers, chunk
