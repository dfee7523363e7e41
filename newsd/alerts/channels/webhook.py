"""One attempt to deliver to a webhook, signed as https://www.standardwebhooks.com describes."""

import base64
import hmac
from collections.abc import Mapping

from newsd.alerts.channels.base import encoded
from newsd.config.destinations import DestinationSettings
from newsd.config.values import signing_key
from newsd.core.clock import system_clock
from newsd.net.client import HttpClient

_MAX_ANSWER_BYTES = 4096


async def post(
    http: HttpClient,
    destination: DestinationSettings,
    message_type: str,
    message_id: str,
    content: Mapping[str, object],
) -> None:
    """Returns only if the receiver took it; otherwise raises `FetchError`."""
    message = {"type": message_type, "id": message_id, **content}
    body = encoded(message)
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
        destination.address,
        timeout_s=destination.timeout_s,
        headers=headers,
        body=body,
        max_bytes=_MAX_ANSWER_BYTES,
        truncate=True,
    )
    response.raise_for_status()
