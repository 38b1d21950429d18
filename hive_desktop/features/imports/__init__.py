"""Moving in from Korva and hive-vault."""
