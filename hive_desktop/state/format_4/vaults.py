"""What format 4 adds for vaults."""

STEP = """
"""
