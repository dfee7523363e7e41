"""Signing in and out: a browser exchanges the token for a session cookie."""

import re

from aiohttp import web

from newsd.web.access import COOKIE, is_the_token, session_of
from newsd.web.inputs import HttpError, Input, LongText, Text
from newsd.web.routing import Routes, View
from newsd.web.site import Site

routes = Routes()

_SESSION_S = 30 * 86400
_OWN_PAGE = re.compile(r"/(?!/)[\w./?&=%+,:~-]*", re.ASCII)


class LoginPageQuery(Input):
    to: LongText = "/"
    why: Text | None = None


class Login(Input):
    token: LongText


@routes.page("/login", "login.html", public=True)
async def login_page(site: Site, query: LoginPageQuery, request: web.Request) -> View:
    return {
        "to": query.to if _OWN_PAGE.fullmatch(query.to) else "/",
        "why": query.why or ("expired" if COOKIE in request.cookies else None),
    }


@routes.api("POST", "/session", status=204, public=True)
async def sign_in(site: Site, body: Login, request: web.Request) -> web.Response:
    """Exchange the token for a cookie, as the dashboard does. Scripts send the token itself."""
    settings = site.context.settings.web
    if not is_the_token(body.token, settings):
        raise HttpError(403, "token: is not the one under [web] in the config")
    response = web.Response(status=204)
    response.set_cookie(
        COOKIE,
        session_of(settings),
        max_age=_SESSION_S,
        httponly=True,
        samesite="Lax",
        secure=request.headers.get("Origin", "").startswith("https:"),
    )
    return response


@routes.api("DELETE", "/session", status=204, public=True)
async def sign_out(site: Site) -> web.Response:
    """Take the cookie from this browser. A new token signs every browser out."""
    response = web.Response(status=204)
    response.del_cookie(COOKIE)
    return response
