"""Our entry and our hooks in the config files of MCP hosts."""

from hive_desktop.machine.hosts.catalog import HOSTS
from hive_desktop.machine.hosts.entries import HostChange, add_host, remove_host
from hive_desktop.machine.hosts.status import HostStatus, host_status, list_hosts

__all__ = ["HOSTS", "HostChange", "HostStatus", "add_host", "host_status", "list_hosts", "remove_host"]
