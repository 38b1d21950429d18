"""Ranking by time: the period or the order that a question asks for."""
