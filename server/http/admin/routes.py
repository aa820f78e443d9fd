"""All that is under `/admin`. The page holds no data, so only the API asks for the token."""

from importlib.resources import files
from typing import TYPE_CHECKING

from moguls.server.http.admin.api import PREFIX, Api
from moguls.server.http.admin.failure import Failure
from moguls.server.http.admin.service import AdminService
from moguls.server.http.bearer import BearerCheck
from moguls.server.http.static import StaticFiles
from moguls.server.net.http import HttpRequest, Response, json_response, text_response

if TYPE_CHECKING:
    from moguls.server.node import Node


class Admin:
    def __init__(self, node: "Node", bearer: BearerCheck) -> None:
        service = AdminService(node)
        self.run = service.figures.run
        self._api = Api(node, service)
        self._bearer = bearer
        self._token = node.services.config.admin_token
        folders = {"/admin/page/": files("moguls.server.http.admin") / "page"}
        self._page = StaticFiles(folders, pages={"/admin": "/admin/page/index.html"})

    async def answer(self, request: HttpRequest, address: str) -> Response | None:
        """None for a request that is not the admin's."""
        if not request.path.startswith(PREFIX):
            if request.method not in ("GET", "HEAD"):
                return None
            if request.path == "/admin/":  # The page's websockets are relative.
                return text_response(308, "The page is at /admin.", {"Location": "../admin"})
            return self._page.answer(request)
        if refusal := self._bearer.refusal(request, address, "--admin-token", self._token):
            return refusal
        try:
            return json_response(await self._api.answer(request, address))
        except Failure as failure:
            failure.log(request, address)
            return failure.response()
