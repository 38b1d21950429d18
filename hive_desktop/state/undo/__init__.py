"""The undo store: the bytes of each version of a file that the journal names.

    store       what the journal calls: keeps an edit's versions, or refuses the edit
    copies      the stored bytes, whole or as chains of deltas
    deltas      pure: the encodings
    elsewhere   versions that git, the disk or a later version holds too
    ledger      pure: which changes stand, and which are undone
    retention   which copies and changes may go, and when

Git is never run inside a transaction.
"""
