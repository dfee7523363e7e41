"""The scripts, styles and icons under static/, served from memory and without a token."""

import zlib
from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable

from aiohttp import web

_MEDIA_TYPES = {
    "css": "text/css; charset=utf-8",
    "js": "text/javascript; charset=utf-8",
    "svg": "image/svg+xml; charset=utf-8",
}


def static_routes() -> Iterator[web.RouteDef]:
    return _routes_under(files("newsd.web") / "static", "/static")


def _routes_under(folder: Traversable, path: str) -> Iterator[web.RouteDef]:
    for file in folder.iterdir():
        if file.is_dir():
            yield from _routes_under(file, f"{path}/{file.name}")
        elif media_type := _MEDIA_TYPES.get(file.name.rpartition(".")[2]):
            yield _route(f"{path}/{file.name}", file.read_bytes(), media_type)


def _route(path: str, content: bytes, media_type: str) -> web.RouteDef:
    headers = {"ETag": f'"{zlib.crc32(content):x}"', "Cache-Control": "no-cache"}

    async def handle(request: web.Request) -> web.Response:
        if request.headers.get("If-None-Match") == headers["ETag"]:
            return web.Response(status=304, headers=headers)
        return web.Response(body=content, headers={**headers, "Content-Type": media_type})

    return web.get(path, handle)
