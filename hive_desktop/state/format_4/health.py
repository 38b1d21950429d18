"""What format 4 adds for health."""

STEP = """
"""
