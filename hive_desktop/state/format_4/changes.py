"""What format 4 adds for changes."""

STEP = """
"""
