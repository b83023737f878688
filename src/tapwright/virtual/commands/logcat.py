"""The log, and `logcat` in the forms that print and exit."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

from tapwright.virtual.commands.options import number, parse_options
from tapwright.virtual.shell import Call, Refused, ShellResult, failed, printed

_DEFAULT = {"main", "system", "crash"}
_BUFFERS = {name: {name} for name in (*_DEFAULT, "events", "radio")} | {"default": _DEFAULT, "all": _DEFAULT}


@dataclass(frozen=True)
class LogLine:
    time: float
    pid: int
    uid: int
    level: str
    tag: str
    message: str
    buffer: str


def logcat(call: Call) -> ShellResult:
    args = [part for word in call.args for part in (word.split("=", 1) if word.startswith("--") else [word])]
    options = parse_options(args, "-d", "-v -b -T -t --pid --uid")
    if "--uid" in options and call.phone.api < 31:
        return failed("logcat: unrecognized option `--uid'", "Usage: logcat [options] [filterspecs]")
    formats = {name for value in options.given.get("-v", []) for name in value.split(",")}
    names = {name for value in options.given.get("-b", ["default"]) for name in value.split(",")}
    if options.operands or formats - {"threadtime", "epoch", "uid"} or names - set(_BUFFERS):
        raise Refused("unknown filter, format or buffer")
    if "-d" not in options and "-t" not in options:
        raise Refused("following the log is not modelled")

    lines = [line for line in call.phone.log if any(line.buffer in _BUFFERS[name] for name in names)]
    if "--pid" in options:
        lines = [line for line in lines if line.pid == number(options.get("--pid"))]
    if "--uid" in options:
        lines = [line for line in lines if line.uid in map(number, options.get("--uid").split(","))]
    if since := options.get("-T") or options.get("-t"):
        if re.fullmatch(r"\d+\.\d+", since):
            # `date` rounds to the microsecond, and a line written at that very moment must still count.
            lines = [line for line in lines if line.time >= float(since) - 1e-6]
        else:
            lines = lines[-max(1, number(since)) :]

    output, begun = [], set()
    for line in lines:
        if line.buffer not in begun:
            begun.add(line.buffer)
            output.append(f"--------- beginning of {line.buffer}")
        output.append(_format(line, formats))
    return printed(*output)


def _format(line: LogLine, formats: set[str]) -> str:
    moment = datetime.fromtimestamp(line.time, UTC)
    stamp = f"{int(moment.timestamp()):19}" if "epoch" in formats else f"{moment:%m-%d %H:%M:%S}"
    uid = f"{line.uid:5} " if "uid" in formats else ""
    source = f"{uid}{line.pid:5} {line.pid:5}"
    return f"{stamp}.{moment.microsecond // 1000:03} {source} {line.level} {line.tag:8}: {line.message}"
