"""Our entry in the config files of MCP hosts."""

from hive_desktop.machine.hosts.catalog import HOSTS
from hive_desktop.machine.hosts.entries import HostChange, HostStatus, add_host, list_hosts, remove_host

__all__ = ["HOSTS", "HostChange", "HostStatus", "add_host", "list_hosts", "remove_host"]
