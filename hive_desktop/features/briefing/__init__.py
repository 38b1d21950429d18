"""What an agent is told when it starts on a project."""
