"""The OpenAPI page: Swagger UI, from this package alone."""

from collections.abc import Mapping
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

FILES = Path(__file__).parent / "swagger"
POLICY = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"
_PAGE = (FILES / "index.html").read_bytes()


def docs_page(status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return HTMLResponse(_PAGE, status, {"Content-Security-Policy": POLICY, **(headers or {})})


def add_docs(app: FastAPI) -> None:
    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        return docs_page()

    app.mount("/static/swagger", StaticFiles(directory=FILES))
