"""One owner for each phone, across this user's processes. The operating system frees it if the owner dies."""

import os
from contextlib import suppress
from datetime import datetime

from filelock import FileLock, Timeout

from tapwright.drivers.protocol import Device
from tapwright.errors import Cause, DeviceError
from tapwright.home import locks_folder


class Ownership:
    def __init__(self, device: Device, purpose: str, wait: float) -> None:
        folder = locks_folder()
        self._lock = FileLock(folder / f"{device.identity}.lock", thread_local=False)
        self._card = folder / f"{device.identity}.owner"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._lock.acquire(timeout=wait)
            since = datetime.now().astimezone()
            self._card.write_text(f"{purpose} (process {os.getpid()}, since {since:%H:%M:%S})", encoding="utf-8")
        except Timeout:
            holder = "another Tapwright process"
            with suppress(OSError):
                holder = self._card.read_text(encoding="utf-8") or holder
            message = f"{device.serial} is in use by {holder}; let it finish, or queue up with `--wait 5m`"
            raise DeviceError(Cause.DEVICE_BUSY, message) from None
        except OSError as error:
            self._lock.release()
            message = f"cannot write the phone's lock in {folder} ({error.strerror}); make that folder writable"
            raise DeviceError(Cause.FILE_ERROR, message) from None

    def release(self) -> None:
        if self._lock.is_locked:
            with suppress(OSError):
                self._card.unlink()
            self._lock.release()
