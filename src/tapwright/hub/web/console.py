"""The console's files."""

from importlib.resources import files

from fastapi import APIRouter, Response

from tapwright.hub.problems import Unknown

router = APIRouter(include_in_schema=False)
# Not `mimetypes`, which on Windows reads the registry, where scripts are often text/plain.
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; frame-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_PACKAGE = files("tapwright")
_FILES = {
    file.name: (file, kind)
    for file in (*(_PACKAGE / "hub" / "console").iterdir(), _PACKAGE / "runs" / "page.css")
    if (kind := _TYPES.get(file.name.rpartition(".")[2]))
}


@router.get("/")
def page() -> Response:
    return part("index.html")


@router.get("/console/{name}")
def part(name: str) -> Response:
    if name not in _FILES:
        raise Unknown("file", name)
    file, kind = _FILES[name]
    return Response(file.read_bytes(), media_type=kind, headers={"Content-Security-Policy": _POLICY})
