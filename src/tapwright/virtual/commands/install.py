"""`pm install` and `pm uninstall`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tapwright.virtual import apk
from tapwright.virtual.commands.options import Options, number
from tapwright.virtual.companion.app import PACKAGE, VERSION
from tapwright.virtual.shell import Call, ShellResult, failed, printed

if TYPE_CHECKING:
    from tapwright.virtual.phone import VirtualPhone

_STAGED = "/data/app/vmdl1.tmp/base.apk"


def install(call: Call, options: Options) -> ShellResult:
    phone = call.phone
    if "-S" in options:
        with phone.waiting():
            path, data = "-", call.stdin(number(options.get("-S")))
    elif (path := options.only_operand()) in phone.files:
        data = phone.files[path]
    else:
        return failed(f"Error: Unable to open file: {path}", "Consider using a file under /data/local/tmp/", code=255)
    with phone.receiving("install", path):
        problem = _install(phone, data, replace="-r" in options or phone.api >= 28)
    return printed(f"Failure [{problem}]", code=1) if problem else printed("Success")


def uninstall(phone: VirtualPhone, package: str) -> ShellResult:
    app = phone.apps.get(package)
    removable = app is not None and app is not phone.launcher and app.uid >= 10000
    with phone.receiving("uninstall", package):
        if removable:
            phone.uninstall(package)
    return printed("Success") if removable else printed("Failure [DELETE_FAILED_INTERNAL_ERROR]", code=1)


def _install(phone: VirtualPhone, data: bytes, *, replace: bool) -> str | None:
    manifest, companion = apk.manifest(data), phone.companion
    if manifest is None:
        return f"INSTALL_PARSE_FAILED_NOT_APK: Failed to parse {_STAGED}: Failed to load asset path {_STAGED}"
    if not apk.names(manifest, PACKAGE):
        return None
    certificate, version = apk.certificate(data), apk.version_code(manifest) or VERSION
    if certificate is None:
        return (
            "INSTALL_PARSE_FAILED_NO_CERTIFICATES: "
            f"No signature found in package of version 2 or newer for package {PACKAGE}"
        )
    if companion.installed and version < companion.version:
        detail = f": Downgrade detected: Update version code {version} is older than current {companion.version}"
        return "INSTALL_FAILED_VERSION_DOWNGRADE" + (detail if phone.api >= 33 else "")
    if companion.installed and not replace:
        return f"INSTALL_FAILED_ALREADY_EXISTS: Attempt to re-install {PACKAGE} without first uninstalling."
    if companion.installed and certificate != companion.certificate:
        old = f"Package {PACKAGE} signatures do not match previously installed version"
        new = f"Existing package {PACKAGE} signatures do not match newer version"
        return f"INSTALL_FAILED_UPDATE_INCOMPATIBLE: {new if phone.api >= 33 else old}; ignoring!"
    companion.replace_package(certificate, version)
    return None
