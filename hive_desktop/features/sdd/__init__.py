"""Spec-driven development: phases, checklists and gates."""

from hive_desktop.calls.registry import Feature
from hive_desktop.features.sdd import guard, phases

FEATURE = Feature(
    operations=(
        phases.vault_sdd_phase,
        phases.set_sdd_phase,
        phases.get_sdd_phase,
        phases.list_sdd_phases,
        phases.vault_qa_checklist,
        phases.vault_qa_checkpoint,
    ),
    guards=(guard.only_sdd_tools_write_steps,),
)
