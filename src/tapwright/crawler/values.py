"""What to type into a field. Addresses and numbers are those reserved for examples, which reach nobody."""

import re

from tapwright.screen.controls import field_of
from tapwright.screen.text import words
from tapwright.screen.tree import Node

_SUITING = {
    "e ?mail|correo|courriel": "test@example.com",
    "pin": "4821",
    "ip|host|hostname|domain|server(?! port)": "192.0.2.1",
    "port": "8080",
    "password|passcode|passphrase": "Example-pass-42",
    "url|website|link|homepage": "https://example.com",
    "phone|mobile|tel|telephone": "2025550143",
    "dd mm yyyy": "15/06/1990",
    "mm dd yyyy": "06/15/1990",
    "mm yy|expiry": "12/39",
    "date|birthday|dob|yyyy": "1990-06-15",
    "time|hh mm": "10:30",
    "year": "1990",
    "zip|postal|postcode": "10001",
    "code|otp": "482193",
    "age": "30",
    "amount|price|quantity|qty|count|number|weight|height|total|minutes|many|size|limit|columns|rows": "12",
    "user ?name|login": "tester42",
    "city|town": "Springfield",
    "address|street": "12 Example Street",
    "name|surname": "Alex Example",
    "search|query|find|filter": "a",
}
_PATTERNS = {re.compile(rf"\b(?:{names})\b"): value for names, value in _SUITING.items()}
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_OTHERWISE = "Example text"


def name_of(field: Node) -> str:
    """All that the screen says of what the field is for."""
    beside = [node.label for node in field.screen.labelled() if not node.editable and field_of(node) is field]
    # Before Android 15 a dump gives an empty field's hint as its text.
    hint = field.hint if field.knows_hint else field.text * (not field.password)
    return " ".join(filter(None, (hint, field.description, *beside[-1:], _HUMP.sub(" ", field.short_id))))


def value_for(field: Node) -> str:
    said = " ".join(words(name_of(field))) + " password" * field.password
    return next(
        (value for pattern, value in _PATTERNS.items() if pattern.search(said)),
        "12" if field.text.isdecimal() else _OTHERWISE,
    )
