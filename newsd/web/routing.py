"""Routes are typed functions. Checking, serialising and OpenAPI all follow from the annotations.

A handler takes `site`, and any of: `query` (an `Input`), `body` (an `Input`, or `bytes` for a
file), `request`, and the names in its path. An API handler returns a model, a list or a `Page`
of them, `None`, or a response of its own. A page's handler returns what its template needs.
"""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from types import GenericAlias
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from aiohttp import web
from pydantic import TypeAdapter, ValidationError

from newsd.core.files import MEGABYTE
from newsd.web.inputs import read_body, read_json, read_query
from newsd.web.paging import Page
from newsd.web.problems import invalid
from newsd.web.site import Site

API = "/api/v1"
JSON = "application/json"
MAX_FILE_BYTES = 2 * MEGABYTE

Handler = TypeVar("Handler", bound=Callable[..., Awaitable[Any]])
View = Mapping[str, object]


@dataclass(frozen=True)
class Route:
    """A handler with its method and path. Its annotations define the request and response."""

    method: str
    path: str
    handler: Callable[..., Awaitable[Any]]
    status: int = 200
    produces: str = JSON
    template: str | None = None
    """Set for a page; all other routes are in the OpenAPI document."""
    tab: str | None = None
    """The page's name in the navigation bar."""
    public: bool = False
    """Answers without the token."""

    @cached_property
    def hints(self) -> dict[str, Any]:
        return get_type_hints(self.handler, include_extras=True)

    @cached_property
    def path_shapes(self) -> dict[str, TypeAdapter[Any]]:
        return {name: TypeAdapter(self.hints[name]) for name in re.findall(r"{(\w+)}", self.path)}

    @property
    def is_paged(self) -> bool:
        return get_origin(self.hints["return"]) is Page

    @cached_property
    def answer_shape(self) -> TypeAdapter[Any] | None:
        returns = self.hints["return"]
        if self.produces != JSON or self.status == 204:
            return None
        if self.is_paged:
            returns = GenericAlias(list, get_args(returns))
        return TypeAdapter(returns)

    async def call(self, site: Site, request: web.Request) -> Any:
        arguments: dict[str, object] = {}
        for name, shape in self.path_shapes.items():
            try:
                arguments[name] = shape.validate_python(request.match_info[name])
            except ValidationError as error:
                raise invalid(error, name) from None
        if model := self.hints.get("query"):
            arguments["query"] = read_query(request, model, lenient=self.template is not None)
        if (model := self.hints.get("body")) is bytes:
            arguments["body"] = await read_body(request, MAX_FILE_BYTES)
        elif model:
            arguments["body"] = await read_json(request, model)
        if "request" in self.hints:
            arguments["request"] = request
        return await self.handler(site, **arguments)


class Routes(list[Route]):
    """A feature's routes, with the decorators that register them."""

    def api(self, method: str, path: str, **how: Any) -> Callable[[Handler], Handler]:
        return self.plain(method, API + path, **how)

    def page(self, path: str, template: str, **how: Any) -> Callable[[Handler], Handler]:
        return self.plain("GET", path, template=template, **how)

    def plain(self, method: str, path: str, **how: Any) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            self.append(Route(method, path, handler, **how))
            return handler

        return register
