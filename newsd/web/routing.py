"""Routes are typed functions. Checking, serialising and OpenAPI all follow from the annotations.

A handler takes `site`, and any of: `query` (an `Input`), `body` (an `Input`, or `bytes` for a
file), `request`, and the names in its path. An API handler returns a model, a list or a `Page`
of them, `None`, or a response of its own. A page's handler returns what its template needs.
"""

import inspect
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import GenericAlias
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from aiohttp import web
from pydantic import TypeAdapter
from pydantic.json_schema import JsonSchemaMode

from newsd import __version__
from newsd.core.files import MEGABYTE
from newsd.web.inputs import Page, Problem, read_body, read_json, read_query, validating
from newsd.web.site import Site

API = "/api/v1"
FEED = "/feed.atom"
JSON = "application/json"
MAX_FILE_BYTES = 2 * MEGABYTE

Handler = TypeVar("Handler", bound=Callable[..., Awaitable[Any]])
View = Mapping[str, object]
Schema = dict[str, Any]

_LINK = {"description": 'The next page, as rel="next", if any.', "schema": {"type": "string"}}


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
    """Answers without the `[web]` token."""
    internal: bool = False
    """For the dashboard's own scripts, and so left out of the OpenAPI document."""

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
            with validating(name):
                arguments[name] = shape.validate_python(request.match_info[name])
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


def openapi_document(routes: Sequence[Route], *, needs_token: bool) -> Schema:
    """Describe every route that is not a page, from its own models."""
    routes = [route for route in routes if not (route.template or route.internal)]
    found, shared = TypeAdapter.json_schemas(
        [("problem", "serialization", TypeAdapter(Problem)), *_shapes(routes)],
        ref_template="#/components/schemas/{model}",
    )
    schemas = {key: schema for (key, _), schema in found.items()}
    paths: dict[str, Schema] = {}
    for route in routes:
        operation = _operation(route, schemas, shared["$defs"])
        if needs_token and not route.public:
            operation["security"] = [{"token": []}]
        paths.setdefault(route.path, {})[route.method.lower()] = operation
    return {
        "openapi": "3.1.0",
        "info": {"title": "newsd", "version": __version__},
        "paths": paths,
        "components": {
            "schemas": shared["$defs"],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _shapes(routes: Sequence[Route]) -> Iterator[tuple[str, JsonSchemaMode, TypeAdapter[Any]]]:
    for route in routes:
        for part in ("query", "body"):
            if model := route.hints.get(part):
                yield _key(route, part), "validation", TypeAdapter(model)
        for name, shape in route.path_shapes.items():
            yield _key(route, name), "validation", shape
        if route.answer_shape:
            yield _key(route, "return"), "serialization", route.answer_shape


def _key(route: Route, part: str) -> str:
    return f"{route.method} {route.path} {part}"


def _operation(route: Route, schemas: dict[str, Schema], models: dict[str, Schema]) -> Schema:
    summary, _, more = (inspect.getdoc(route.handler) or "").partition("\n\n")
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": schemas[_key(route, name)]}
        for name in route.path_shapes
    ]
    if query := schemas.get(_key(route, "query")):
        parameters += _query_parameters(models[query["$ref"].rpartition("/")[2]])
    done: Schema = {"description": "Done."}
    if route.status != 204:
        answer = schemas.get(_key(route, "return"), {"type": "string"})
        done["content"] = {route.produces: {"schema": answer}}
    if route.is_paged:
        done["headers"] = {"Link": _LINK}
    refused = {"description": "Not done.", "content": {JSON: {"schema": schemas["problem"]}}}
    operation = {
        "operationId": route.handler.__name__,
        "tags": [route.handler.__module__.rpartition(".")[2]],
        "summary": summary,
        **({"description": more} if more else {}),
        "parameters": parameters,
        "responses": {str(route.status): done, "default": refused},
    }
    if body := schemas.get(_key(route, "body")):
        media_type = "text/plain" if route.hints["body"] is bytes else JSON
        operation["requestBody"] = {"required": True, "content": {media_type: {"schema": body}}}
    return operation


def _query_parameters(model: Schema) -> Iterator[Schema]:
    for name, field in model["properties"].items():
        # A query string cannot say null; it leaves the name out.
        schema = field["anyOf"][0] if "anyOf" in field else field
        described = {"description": field["description"]} if "description" in field else {}
        required = name in model.get("required", ())
        yield {"name": name, "in": "query", "required": required, "schema": schema, **described}
