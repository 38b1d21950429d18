"""Sentinel: the vault's own rules for what is written in it."""

from hive_desktop.calls.registry import Feature
from hive_desktop.features.sentinel import checking, guard

FEATURE = Feature(
    operations=(
        checking.check_vault,
        checking.read_rules,
        checking.save_rules,
        checking.try_rules,
        checking.hook_status,
        checking.install_hook,
    ),
    guards=(guard.agents_obey_the_rules,),
)
