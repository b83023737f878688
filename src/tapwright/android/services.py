"""The list of enabled accessibility services, from `settings get`."""


def parse_services(answer: str) -> list[str]:
    """An unset list prints as the word `null`."""
    return [entry for entry in answer.strip().split(":") if entry and entry != "null"]


def same_component(first: str, second: str) -> bool:
    """`pkg/.Cls` is short for `pkg/pkg.Cls`."""
    return _long(first) == _long(second)


def _long(component: str) -> str:
    package, _, name = component.partition("/")
    return f"{package}/{package}{name}" if name.startswith(".") else component
