"""One attempt to deliver to a webhook, signed as https://www.standardwebhooks.com describes."""

import base64
import hmac
import json
import uuid
from collections.abc import Mapping

from newsd.config.settings import DestinationSettings
from newsd.config.values import signing_key
from newsd.core.clock import system_clock
from newsd.core.signal import Signal
from newsd.net.client import HttpClient

_MAX_ANSWER_BYTES = 4096


async def send_signal(http: HttpClient, destination: DestinationSettings, signal: Signal) -> None:
    """Returns only if the receiver took it; otherwise raises `FetchError`."""
    await _post(http, destination, "signal", signal.id, {"signal": signal.model_dump(mode="json")})


async def send_test(http: HttpClient, destination: DestinationSettings) -> None:
    """Its own type, so that a program acting on signals never mistakes it for news."""
    content = {"text": "This is a test alert from newsd."}
    await _post(http, destination, "test", f"test_{uuid.uuid4().hex}", content)


async def _post(
    http: HttpClient,
    destination: DestinationSettings,
    message_type: str,
    message_id: str,
    content: Mapping[str, object],
) -> None:
    message = {"type": message_type, "id": message_id, **content}
    body = json.dumps(message, ensure_ascii=False, separators=(",", ":")).encode()
    # The real time, whatever the pipeline's clock says: the receiver checks it against its own.
    timestamp = str(int(system_clock().timestamp()))
    headers = {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
    }
    if destination.secret:
        signed = f"{message_id}.{timestamp}.".encode() + body
        digest = hmac.digest(signing_key(destination.secret), signed, "sha256")
        headers["webhook-signature"] = f"v1,{base64.b64encode(digest).decode()}"
    response = await http.request(
        "POST",
        destination.url.get_secret_value(),
        timeout_s=destination.timeout_s,
        headers=headers,
        body=body,
        max_bytes=_MAX_ANSWER_BYTES,
        truncate=True,
    )
    response.raise_for_status()
