"""Moving in from Korva and hive-vault."""

from hive_desktop.calls.registry import Feature
from hive_desktop.features.imports import importing

FEATURE = Feature(
    operations=(importing.import_korva, importing.import_hive),
)
