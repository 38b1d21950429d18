"""What format 4 adds for folders."""

STEP = """
"""
