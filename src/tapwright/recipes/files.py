"""Reading a file that a user wrote."""

from pathlib import Path

from tapwright.errors import Mistake, RecipeError

MAX_BYTES = 256 * 1024


def read_text(path: Path) -> str:
    """Raises `RecipeError` if it cannot be read, is too large, or is not UTF-8."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise RecipeError(
                [Mistake(str(path), 0, f"it is larger than the limit of {MAX_BYTES >> 10} KiB; split it")]
            )
        # UTF-16 without a byte order mark is valid UTF-8 with a NUL after each letter.
        return data.replace(b"\0", b"\xff").decode("utf-8-sig")
    except OSError as error:
        raise RecipeError([Mistake(str(path), 0, f"it cannot be read: {error.strerror}")]) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise RecipeError([Mistake(str(path), line, "this is not UTF-8 text; save the file as UTF-8")]) from None
