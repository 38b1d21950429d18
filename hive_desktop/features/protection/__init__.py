"""The owner's view of protected folders, and their word on one that could not be followed."""

from hive_desktop.calls.registry import Feature
from hive_desktop.features.protection import deciding

FEATURE = Feature(operations=(deciding.list_protected_folders, deciding.decide_lost_folder))
