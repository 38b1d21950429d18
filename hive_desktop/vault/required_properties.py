"""Which notes the `required_properties` setting applies to."""

from hive_desktop.base.settings import Settings
from hive_desktop.vault.projects import Projects


def required_of(path: str, settings: Settings, projects: Projects) -> tuple[str, ...]:
    """The default list is a convention of scope folders. Without those, only a list that the user set counts."""
    is_users_list = "required_properties" in settings.model_fields_set
    applies = projects.in_scope_folder(path) or (is_users_list and projects.is_plain)
    return settings.required_properties if applies else ()
