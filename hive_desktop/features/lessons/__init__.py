"""Capturing lessons, and finding them again."""

from hive_desktop.calls.registry import Feature
from hive_desktop.features.lessons import capture, lookup, replies

FEATURE = Feature(
    operations=(capture.capture_lesson, lookup.list_lessons),
    replies=(replies.found, replies.captured),
)
