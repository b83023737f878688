"""Pairing, and the routes that a phone calls. The guard has matched each token to its route."""

import asyncio
import time
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field, StringConstraints
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from tapwright.drivers.companion import PROTOCOL
from tapwright.errors import Cause, UsageError
from tapwright.hub.dialin.mailbox import Mailbox, Poll
from tapwright.hub.dialin.replies import parse
from tapwright.hub.dialin.route import mismatch
from tapwright.hub.hub import Hub
from tapwright.hub.orders import Id, Strict
from tapwright.hub.tokens import CODE_SECONDS
from tapwright.hub.web.capacity import make_room
from tapwright.hub.web.failures import Json
from tapwright.hub.web.needs import Key, TheHub

router = APIRouter(lifespan=make_room)
LONGEST_POLL = 30.0
_MOST_UPLOADS, _UPLOAD_TIME = 8, 30.0
_SOON = {"Retry-After": "1"}
Word = Annotated[str, StringConstraints(max_length=100, pattern=r"^[^\x00-\x1f\x7f-\x9f]*$")]


class Invitation(Strict):
    device_id: Id | None = None


class Introduction(BaseModel):
    model: Word
    android: Word
    api: Annotated[int, Field(ge=1, le=1000)]
    protocol: Annotated[int, Field(ge=0, le=10**6)]


@router.post("/devices", status_code=201)
def invite_phone(hub: TheHub, invitation: Invitation | None = None) -> dict[str, Any]:
    """A code with which one phone can pair."""
    device_id, code = hub.switchboard.invite(invitation.device_id if invitation else None)
    return {"device_id": device_id, "code": code, "expires_in": CODE_SECONDS}


@router.delete("/devices/{device_id}", status_code=204)
def revoke_phone(hub: TheHub, device_id: Key) -> None:
    """Its token or code stops working at once, and its running task fails."""
    hub.switchboard.revoke(device_id)


@router.post("/pair")
def pair(hub: TheHub, request: Request, phone: Introduction) -> dict[str, Any]:
    """For a phone, with its code as the token."""
    if phone.protocol != PROTOCOL:
        raise UsageError(mismatch(phone.protocol), Cause.COMPANION_MISMATCH)
    device_id = request.state.caller.device_id
    return {"device_id": device_id, "token": hub.switchboard.pair(device_id, phone.model_dump())}


def _mailbox(request: Request, device_id: str) -> Mailbox:
    hub: Hub = request.app.state.hub
    return _open(hub.switchboard.mailbox(device_id))


def _open(mailbox: Mailbox | None) -> Mailbox:
    if mailbox is None or mailbox.closed == "revoked":
        raise HTTPException(401, "this phone's token has been revoked", {"WWW-Authenticate": "Bearer"})
    if mailbox.closed:
        raise HTTPException(503, "the hub is stopping")
    return mailbox


@router.get("/device/{device_id}/pending-actions")
async def pending_actions(
    request: Request,
    device_id: str,
    wait: Annotated[float, Query(ge=0, allow_inf_nan=False)] = 0,
    ack: Annotated[str, Query(max_length=10_000)] = "",
) -> Response:
    """For a phone: its `actions`, as soon as there is one or after `wait` seconds."""
    mailbox, loop, woken = _mailbox(request, device_id), asyncio.get_running_loop(), asyncio.Event()
    poll = Poll(lambda: loop.call_soon_threadsafe(woken.set))
    end = poll.arrived + min(wait, LONGEST_POLL)
    # An action that is handed to a poll may have run, so none is handed to one whose phone has hung up.
    gone = loop.create_task(_hang_up(request, woken))
    actions: list[dict[str, Any]] = []
    mailbox.begin(poll, ack.split(","))
    try:
        while not gone.done():
            woken.clear()
            actions, wake_at = mailbox.collect(poll)
            now = time.monotonic()
            if actions or now >= end or wake_at == float("-inf"):
                break
            alarm = loop.call_later(min(wake_at, end) - now, woken.set)
            await woken.wait()
            alarm.cancel()
    finally:
        gone.cancel()
        mailbox.end(poll)
    trees = _open(mailbox).trees
    trees.sweep()
    return Json({"actions": actions, "watch": trees.watched})


async def _hang_up(request: Request, woken: asyncio.Event) -> None:
    try:
        while (await request.receive())["type"] != "http.disconnect":
            pass
    except HTTPException:  # a poll with an oversized body
        pass
    woken.set()


async def _body(request: Request, mailbox: Mailbox) -> bytes:
    if mailbox.uploads >= _MOST_UPLOADS:
        raise HTTPException(429, f"a phone may send {_MOST_UPLOADS} bodies at a time", _SOON)
    mailbox.uploads += 1
    try:
        async with asyncio.timeout(_UPLOAD_TIME):
            return await request.body()
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(429, "the body did not arrive in time", _SOON) from None
    finally:
        mailbox.uploads -= 1


@router.post("/device/{device_id}/action-result")
async def action_result(request: Request, device_id: str) -> Response:
    """For a phone: `action_id`, `success`, `error`, `execution_time_ms` and `result`."""
    mailbox = _mailbox(request, device_id)
    try:
        result = parse(await _body(request, mailbox))
    except ValueError as error:
        raise UsageError(f"the body cannot be read, as {error}") from None
    if not isinstance(action_id := result.get("action_id"), str):
        raise UsageError("action_id: it must be text")
    mailbox.answer(action_id, result)
    return Json({})


@router.post("/device/{device_id}/ui-tree")
async def offer_tree(request: Request, device_id: str) -> Response:
    """For a phone: `app_name`, `elements`, `status`, `changes`, `seen_ms` and `after`."""
    mailbox = _mailbox(request, device_id)
    mailbox.trees.offer(await _body(request, mailbox))
    return Json({})
