"""Handing tasks to the worker, the user's own cheaper model."""

from hive_desktop.calls.registry import Feature
from hive_desktop.features.worker import delegation, replies

FEATURE = Feature(
    operations=(delegation.delegate_task, delegation.worker_status, delegation.set_worker_key),
    replies=(replies.answered, replies.unsummarised, replies.status),
)
