"""The scripts, styles and icons under static/, served from memory and without a token."""

import hashlib
import zlib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

from aiohttp import web

_MEDIA_TYPES = {
    "css": "text/css; charset=utf-8",
    "html": "text/html; charset=utf-8",
    "js": "text/javascript; charset=utf-8",
    "png": "image/png",
    "svg": "image/svg+xml; charset=utf-8",
    "webmanifest": "application/manifest+json",
}


@cache
def versioned_folder() -> str:
    """A second address of static/, which changes with its content and so is cached for good.

    Without it, each page would ask after every script module again.
    """
    return f"/static/{hashlib.sha256(b''.join(_contents().values())).hexdigest()[:12]}"


def static_routes() -> Iterator[web.RouteDef]:
    for name, content in _contents().items():
        yield _route(f"/static/{name}", content, "no-cache")
        yield _route(f"{versioned_folder()}/{name}", content, "max-age=31536000, immutable")


@cache
def _contents() -> dict[str, bytes]:
    return dict(sorted(_files_under(files("newsd.web") / "static")))


def _files_under(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, bytes]]:
    for file in folder.iterdir():
        if file.is_dir():
            yield from _files_under(file, f"{prefix}{file.name}/")
        elif file.name.rpartition(".")[2] in _MEDIA_TYPES:
            yield prefix + file.name, file.read_bytes()


def _route(path: str, content: bytes, caching: str) -> web.RouteDef:
    media_type = _MEDIA_TYPES[path.rpartition(".")[2]]
    headers = {"ETag": f'"{zlib.crc32(content):x}"', "Cache-Control": caching}
    if path.endswith("/service-worker.js"):
        headers["Service-Worker-Allowed"] = "/"

    async def handle(request: web.Request) -> web.Response:
        if request.headers.get("If-None-Match") == headers["ETag"]:
            return web.Response(status=304, headers=headers)
        return web.Response(body=content, headers={**headers, "Content-Type": media_type})

    return web.get(path, handle)
