"""What format 4 adds for team."""

STEP = """
"""
