"""The OpenAPI document, made from the routes' own models."""

import inspect
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import JsonSchemaMode

from newsd import __version__
from newsd.web.problems import Problem
from newsd.web.routing import JSON, Route

Schema = dict[str, Any]

_LINK = {"description": 'The next page, as rel="next", if any.', "schema": {"type": "string"}}


def document(routes: Sequence[Route], *, needs_token: bool) -> Schema:
    routes = [route for route in routes if route.template is None]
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
