"""What format 4 adds for sessions."""

STEP = """
"""
