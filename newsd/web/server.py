"""The HTTP server beside a running daemon: the features' routes behind one set of guards."""

import errno
import logging
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing
from functools import partial
from urllib.parse import urlencode

import structlog
from aiohttp import web

from newsd.config.settings import WebSettings
from newsd.core.errors import ConfigError, InputError, NewsdError, StoreError
from newsd.core.text import one_line
from newsd.daemon.controls import Controls
from newsd.web.access import cross_site_error, is_loopback, is_signed_in, origin_of
from newsd.web.features import ROUTES
from newsd.web.features.events import Streams
from newsd.web.features.metrics import Counters
from newsd.web.inputs import HttpError, Page, Problem, quoted
from newsd.web.page_warnings import page_warnings
from newsd.web.rendering import templates
from newsd.web.routing import API, FEED, JSON, Route, View, openapi_document
from newsd.web.site import Site
from newsd.web.static_files import static_routes

log = structlog.get_logger()

_Handle = Callable[[web.Request], Awaitable[web.StreamResponse]]

_SHUTDOWN_S = 0.5
_MAX_ADDRESS_BYTES = 65536
_ANY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; manifest-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_JSON_PATHS = ("/api/", "/healthz", "/metrics", FEED)


@asynccontextmanager
async def serving(daemon: Controls, banner: str | None = None) -> AsyncIterator[str]:
    """Gives the dashboard's address. `banner` is shown at the top of every page."""
    settings = daemon.context.settings.web
    if settings.token is None and not is_loopback(settings.host):
        raise ConfigError(
            f"web.token: is required, as web.host = {settings.host!r} opens the dashboard to "
            "other machines; make one with: openssl rand -hex 24"
        )
    # aiohttp logs a traceback for each malformed request. `guard` logs our own failures.
    logging.getLogger("aiohttp.server").setLevel(logging.CRITICAL)
    with closing(Site(daemon, banner)) as site:
        runner = web.AppRunner(
            _application(site),
            access_log=None,
            shutdown_timeout=_SHUTDOWN_S,
            max_line_size=_MAX_ADDRESS_BYTES,
        )
        await runner.setup()
        try:
            await _listen(runner, settings)
            host = _ANY_ADDRESS.get(settings.host, settings.host)
            yield f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}/"
        finally:
            await runner.cleanup()


async def _listen(runner: web.AppRunner, settings: WebSettings) -> None:
    try:
        await web.TCPSite(runner, settings.host, settings.port).start()
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None) or 0
        if number == errno.EADDRINUSE:
            raise NewsdError(
                f"port {settings.port} on {settings.host} is already in use; "
                "choose another under [web] port, or set enabled = false there"
            ) from None
        cause = os.strerror(number).lower() if number > 0 else "no such host"
        address = f"{settings.host}:{settings.port}"
        raise ConfigError(f"web: cannot listen on {address}: {cause}") from None


def _application(site: Site) -> web.Application:
    dispatcher = _Dispatcher(site)
    app = web.Application(middlewares=[dispatcher.guard])
    for route in ROUTES:
        handle = dispatcher.handler_for(route)
        app.router.add_route(route.method, route.path, handle)
        if route.method == "GET" and route.produces != "text/event-stream":
            app.router.add_route("HEAD", route.path, handle)
    app.router.add_get(f"{API}/openapi.json", dispatcher.openapi)
    app.add_routes(static_routes())
    app.on_response_prepare.append(_add_headers)
    site.part(Counters)
    app.on_shutdown.append(site.part(Streams).close)
    return app


class _Dispatcher:
    """Checks access, calls a route's handler, and renders its result or its error."""

    def __init__(self, site: Site) -> None:
        self._site, self._settings, self._templates = site, site.context.settings.web, templates()

    @web.middleware
    async def guard(self, request: web.Request, handler: _Handle) -> web.StreamResponse:
        if why := cross_site_error(request.method, request.headers, self._settings):
            return _as_json(HttpError(403, why))
        try:
            return await handler(request)
        except ConnectionError:
            raise  # the client left in mid-answer
        except Exception as error:
            http_error = _http_error_for(error, request)
        if request.path.startswith(_JSON_PATHS):
            return _as_json(http_error)
        if http_error.status == 401:
            raise web.HTTPSeeOther(f"/login?{urlencode({'to': request.raw_path}, errors='ignore')}")
        view = {"status": http_error.status, "why": one_line(str(http_error))}
        response = await self._render("error.html", view, request, http_error.status)
        response.headers.update(http_error.headers)
        return response

    def handler_for(self, route: Route) -> _Handle:
        async def handle(request: web.Request) -> web.StreamResponse:
            if not (route.public or self._is_signed_in(request)):
                why = "Authorization: send the [web] token, as: Bearer TOKEN"
                raise HttpError(401, why, {"WWW-Authenticate": "Bearer"})
            answer = await route.call(self._site, request)
            if route.method != "GET" and not route.public:
                self._site.part(Streams).note_write()
            if isinstance(answer, web.StreamResponse):
                return answer
            if route.template:
                return await self._render(route.template, answer, request)
            return await self._serialise(route, answer, request)

        return handle

    async def openapi(self, _: web.Request) -> web.Response:
        needs_token = self._settings.token is not None
        describe = partial(openapi_document, ROUTES, needs_token=needs_token)
        return web.json_response(await self._site.in_thread(describe))

    def _is_signed_in(self, request: web.Request) -> bool:
        return is_signed_in(request.headers, request.cookies, self._settings)

    async def _serialise(self, route: Route, answer: object, request: web.Request) -> web.Response:
        if (shape := route.answer_shape) is None:
            return web.Response(status=route.status)
        headers = {}
        if isinstance(answer, Page):
            if answer.next_cursor:
                following = request.rel_url.update_query(cursor=answer.next_cursor)
                headers["Link"] = f'<{origin_of(request.headers)}{following}>; rel="next"'
            answer = answer.entries
        # Only lists are long, and /healthz must answer even when every thread is busy.
        dump = partial(shape.dump_json, answer)
        body = await self._site.in_thread(dump) if isinstance(answer, list) else dump()
        return web.Response(status=route.status, body=body, content_type=JSON, headers=headers)

    async def _render(
        self, template: str, view: View, request: web.Request, status: int = 200
    ) -> web.Response:
        context = self._site.context
        shared = {
            "now": context.now(),
            "url": request.rel_url,
            "banner": self._site.banner,
            "language": "zh" if context.settings.alerts.language == "zh" else "en",
            "is_signed_in": self._is_signed_in(request),
            "has_token": self._settings.token is not None,
            "tabs": [route for route in ROUTES if route.tab and self._is_signed_in(request)],
        }
        if self._is_signed_in(request) and status != 503:  # else the database would be asked again
            shared["read_warnings"] = partial(page_warnings, self._site, view)
        html = await self._site.in_thread(
            lambda: self._templates.get_template(template).render({**shared, **view})
        )
        body = html.encode(errors="replace")
        return web.Response(status=status, body=body, content_type="text/html", charset="utf-8")


def _http_error_for(error: Exception, request: web.Request) -> HttpError:
    match error:
        case HttpError():
            return error
        case InputError():
            return HttpError(400, str(error))
        case web.HTTPMethodNotAllowed():
            allowed = ", ".join(sorted(error.allowed_methods))
            return HttpError(405, f"this address takes only {allowed}", {"Allow": allowed})
        case web.HTTPNotFound():
            return HttpError(404, f"there is nothing at {quoted(request.path)}")
        case StoreError():
            log.error("Cannot use the database", error=str(error))
            return HttpError(503, "the database cannot be used just now; see newsd's log")
    log.error("A request failed", path=one_line(request.path), exc_info=error)
    return HttpError(500, "newsd hit a bug; its log has the details")


def _as_json(http_error: HttpError) -> web.Response:
    body = Problem(error=one_line(str(http_error))).model_dump_json()
    return web.json_response(text=body, status=http_error.status, headers=http_error.headers)


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers["Server"] = "newsd"
