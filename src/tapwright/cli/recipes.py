"""`recipes` and `check`. Neither touches a phone."""

from pathlib import Path
from typing import Annotated

import typer

from tapwright.cli import options, output
from tapwright.errors import RecipeError, UsageError


def recipes(as_json: options.Json = False) -> None:
    """List the recipes that can be run by name."""
    from tapwright.recipes import library

    paths: dict[str, Path] = {}
    for folder in library.folders():
        for path in library.recipes_in(folder, deep=False):
            if not library.is_helper(path):
                paths.setdefault(path.stem, path)
    rows = []
    for name, path in sorted(paths.items()):
        try:
            recipe = library.load(path)
            takes, description = {**recipe.params, **dict.fromkeys(recipe.secrets)}, recipe.description
        except RecipeError:
            takes, description = {}, f"has mistakes: run `tapwright check {name}`"
        rows.append((name, takes, description, str(path)))
    if as_json:
        output.document(
            {
                "ok": True,
                "recipes": [dict(zip(("name", "params", "description", "file"), row, strict=True)) for row in rows],
            }
        )
        return
    output.table(
        ("NAME", "PARAMETERS", "DESCRIPTION"),
        (
            (name, " ".join(k if v is None else f"[{k}]" for k, v in takes.items()), text)
            for name, takes, text, _ in rows
        ),
    )


def check(
    targets: Annotated[list[str], typer.Argument(metavar="FILE|DIR...", help="Recipes, by path or name, or folders.")],
    as_json: options.Json = False,
) -> None:
    """Report every mistake in recipes, without touching a phone."""
    from tapwright.recipes import library

    paths: list[Path] = []
    for target in targets:
        found = library.recipes_in(Path(target)) if library.is_suite(target) else [library.locate(target)]
        if not found:
            raise UsageError(f"{target} holds no {library.SUFFIX} files")
        paths += found
    library.load_all(paths)
    if as_json:
        output.document({"ok": True, "files": list(map(str, paths))})
    else:
        output.result(f"no mistakes in {len(paths)} recipe{'s' * (len(paths) != 1)}")
