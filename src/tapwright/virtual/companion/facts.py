"""`facts`: system properties, and the members of `android.os.Build`."""

import re

from tapwright.virtual.commands.properties import properties
from tapwright.virtual.companion.messages import Json, wrong
from tapwright.virtual.companion.request import Request

_PROPERTY = r"(?!-)[A-Za-z0-9._:@-]+"
_MEMBER = r"Build\.(VERSION\.)?([A-Za-z_]\w*|(get|is)[A-Z0-9]\w*\(\))"
_BACKING = {
    "Build.BRAND": "ro.product.brand",
    "Build.DEVICE": "ro.product.device",
    "Build.DISPLAY": "ro.build.display.id",
    "Build.MANUFACTURER": "ro.product.manufacturer",
    "Build.MODEL": "ro.product.model",
    "Build.PRODUCT": "ro.product.name",
    "Build.SUPPORTED_ABIS": "ro.product.cpu.abi",
    "Build.VERSION.RELEASE": "ro.build.version.release",
    "Build.VERSION.SDK_INT": "ro.build.version.sdk",
    "Build.getRadioVersion()": "gsm.version.baseband",
}


def facts(request: Request) -> Json:
    def names(key: str, pattern: str) -> list[str]:
        given = request.arguments.items(key, str) if key in request.arguments else []
        if len(given) > 100 or not all(re.fullmatch(pattern, name, re.ASCII) for name in given):
            raise wrong(key)
        return given

    values = properties(request.phone)
    del values["ro.serialno"]  # SELinux keeps it from apps.
    return {
        "properties": {key: values.get(key) for key in names("properties", _PROPERTY)},
        "members": {name: values.get(_BACKING.get(name, "")) for name in names("members", _MEMBER)},
    }
