"""Scrolls and skills: guidance that agents are handed."""
