"""HTTP with a deadline, a size cap, and the host policy and its proxy on every hop."""

import asyncio
import os
import socket
import ssl
from collections.abc import Mapping
from typing import Self

import aiohttp
from yarl import URL

from newsd import __version__
from newsd.core.errors import FetchError, TimedOutError, TlsError, TooLargeError, UnreachableError
from newsd.core.files import MEGABYTE
from newsd.net.hosts import HostPolicy
from newsd.net.proxies import SOCKS_SCHEMES
from newsd.net.response import MAX_BODY_BYTES, Response
from newsd.net.tls import https_context, why_tls_failed

USER_AGENT = f"newsd/{__version__}"
MAX_REDIRECTS = 5
_REDIRECTS = (301, 302, 303, 307, 308)
# Headers that a redirect must not carry to another site.
_CREDENTIALS = ("Authorization", "Cookie", "X-Finnhub-Token")
_CHUNK_BYTES = 64 * 1024
# Yahoo's pages carry header lines well past aiohttp's 8 kB default.
_MAX_HEADER_BYTES = 64 * 1024


class HttpClient:
    def __init__(self, hosts: HostPolicy) -> None:
        self._hosts = hosts
        self._sessions: dict[URL | None, aiohttp.ClientSession] = {}
        self._socks_errors: tuple[type[Exception], ...] = ()

    @property
    def _network_errors(self) -> tuple[type[Exception], ...]:
        return aiohttp.ClientError, OSError, ValueError, *self._socks_errors

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def request(
        self,
        method: str,
        address: str,
        *,
        timeout_s: float,
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
        max_bytes: int = MAX_BODY_BYTES,
        truncate: bool = False,
    ) -> Response:
        """One exchange, whatever its status. Only a GET follows redirects.

        A body past `max_bytes`, counted after decompression, is an error unless `truncate`.
        """
        url = self._hosts.check(address)
        sent = {"User-Agent": USER_AGENT, **(headers or {})}
        # Some sites set a cookie in a redirect and expect it back. None outlives the exchange.
        jar = aiohttp.CookieJar(unsafe=True, quote_cookie=False)
        try:
            async with asyncio.timeout(timeout_s):
                for _ in range(MAX_REDIRECTS + 1):
                    response = await self._exchange(
                        method, url, sent, jar, body, max_bytes, truncate
                    )
                    location = response.headers.get("location")
                    if method != "GET" or response.status not in _REDIRECTS or not location:
                        return response
                    origin, url = url.origin(), self._hosts.check(str(url.join(URL(location))))
                    if url.origin() != origin:
                        sent = {k: v for k, v in sent.items() if k not in _CREDENTIALS}
        except TimeoutError:
            raise TimedOutError(f"{url.host} timed out after {timeout_s:g} s") from None
        except self._network_errors as error:
            raise self._failure(error, url) from None
        raise FetchError(f"{url.host} redirected more than {MAX_REDIRECTS} times")

    async def _exchange(
        self,
        method: str,
        url: URL,
        headers: Mapping[str, str],
        jar: aiohttp.CookieJar,
        body: bytes | None,
        max_bytes: int,
        truncate: bool,
    ) -> Response:
        proxy = self._hosts.proxy_for(url)
        socks = proxy if proxy and proxy.scheme in SOCKS_SCHEMES else None
        uses_tls = "https" in (url.scheme, proxy and proxy.scheme)
        async with self._session_through(socks).request(
            method,
            url,
            headers=_with_cookies(headers, jar, url),
            data=body,
            allow_redirects=False,
            proxy=None if socks else proxy,
            ssl=https_context() if uses_tls else True,
        ) as answer:
            if answer.status in _REDIRECTS:
                jar.update_cookies_from_headers(answer.headers.getall("Set-Cookie", []), url)
            return await _read(answer, max_bytes, truncate)

    def _session_through(self, socks_proxy: URL | None) -> aiohttp.ClientSession:
        """aiohttp takes an HTTP proxy with each request, but a SOCKS one needs its own session."""
        if socks_proxy not in self._sessions:
            # Callers bound their own concurrency; a shared cap would let stalled feeds hold up
            # an alert.
            if socks_proxy:
                from newsd.net import socks

                connector: aiohttp.TCPConnector = socks.connector_for(socks_proxy, limit=0)
                self._socks_errors = socks.ERRORS
            else:
                connector = aiohttp.TCPConnector(limit=0)
            self._sessions[socks_proxy] = aiohttp.ClientSession(
                connector=connector,
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(total=None),
                max_line_size=_MAX_HEADER_BYTES,
                max_field_size=_MAX_HEADER_BYTES,
            )
        return self._sessions[socks_proxy]

    def _failure(self, error: Exception, url: URL) -> FetchError:
        """In our own words, as the libraries' can quote a whole address, token and all."""
        proxy = self._hosts.proxy_for(url)
        through = f" through the proxy {proxy.host}:{proxy.port}" if proxy else ""
        cannot = f"cannot connect to {url.host}{through}"
        # aiohttp's own TLS errors are `SSLError`s too, but only their causes hold the reason.
        for cause in (error.__cause__, error):
            if isinstance(cause, ssl.SSLError):
                return TlsError(f"{cannot}: {why_tls_failed(cause)}")
        if isinstance(error, aiohttp.ClientConnectorError):
            return UnreachableError(f"{cannot}: {_why(error)}")
        if isinstance(error, aiohttp.ClientHttpProxyError):
            return UnreachableError(f"{cannot}: the proxy answered HTTP {error.status}")
        if isinstance(error, self._socks_errors):
            return UnreachableError(f"{cannot}: the proxy is down, or refused")
        return FetchError(f"{url.host} broke off the exchange{through} ({type(error).__name__})")


def _with_cookies(
    headers: Mapping[str, str], jar: aiohttp.CookieJar, url: URL
) -> Mapping[str, str]:
    # A value goes back as it came, and the jar's filter would drop its quotes.
    as_set = {each.value: each.coded_value for each in jar}
    due = jar.filter_cookies(url).values()
    pairs = [f"{each.key}={as_set.get(each.value, each.value)}" for each in due]
    cookies = "; ".join(filter(None, (headers.get("Cookie"), *pairs)))
    return {**headers, "Cookie": cookies} if cookies else headers


async def _read(answer: aiohttp.ClientResponse, max_bytes: int, truncate: bool) -> Response:
    host, limit = answer.url.host or "", f"{max_bytes / MEGABYTE:g} MB"
    too_large = TooLargeError(f"{host} sent a body too large: over the limit of {limit}")
    if not truncate and (answer.content_length or 0) > max_bytes:
        raise too_large
    received = bytearray()
    while len(received) <= max_bytes and (chunk := await answer.content.read(_CHUNK_BYTES)):
        received += chunk
    if len(received) > max_bytes and not truncate:
        raise too_large
    del received[max_bytes:]
    names = {name.lower(): value for name, value in answer.headers.items()}
    address = answer.url.origin().with_path(answer.url.raw_path, encoded=True)
    return Response(answer.status, names, bytes(received), host, str(address))


def _why(error: aiohttp.ClientConnectorError) -> str:
    if isinstance(error, aiohttp.ClientConnectorDNSError) or isinstance(
        error.os_error, socket.gaierror
    ):
        return "the name does not resolve"
    return os.strerror(error.errno).lower() if error.errno else "no route to it"
