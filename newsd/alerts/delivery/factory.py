"""A delivery worker for each destination."""

from newsd.alerts.delivery.chat import ChatDelivery
from newsd.alerts.delivery.webhook import WebhookDelivery
from newsd.alerts.delivery.worker import DeliveryWorker
from newsd.config.settings import Settings
from newsd.core.clock import Clock
from newsd.core.failures import Failures
from newsd.net.client import HttpClient
from newsd.store.engine.writer import Store


def workers_for(
    settings: Settings, store: Store, http: HttpClient, now: Clock, failures: Failures
) -> list[DeliveryWorker]:
    """Build them. Only one process may run them for a database, or alerts would go twice."""
    return [
        (ChatDelivery if to.is_person else WebhookDelivery)(
            settings, to, store, http, now, failures
        )
        for to in settings.destinations
    ]
