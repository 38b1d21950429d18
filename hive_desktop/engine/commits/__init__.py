"""Keeping git up with a vault: the commit queue, the backlog, obsidian-git and sync.

The queue itself is in the journal. Other packages use `Reconciler`, `Sync` and `History`.

Each piece of state has one owner, and only its methods change it:

    repositories   which repository holds each folder; obsidian-git's settings
    backlog        every uncommitted path
    heads          where each HEAD was last seen
    faults         per repository: the last failed commit, and what blocks the next
    refusals       the queued paths that git refuses one by one
    path_warnings  the agents' writes that did not reach git
    handoff        whether obsidian-git commits, pulls or pushes for us, and for how much longer
    history        a cache of `git log`

`facts` works out what the user is told: which notes git keeps, who changed a file, and what is unsent.

These do the work:

    reconciler     builds the rest, and is what callers see
    write_check    runs before each write, on the writer's thread, and waits there while git replays commits
    committer      makes every commit: of queued paths (batch), or of the whole vault (commit_all)
    ticker         thread "commit-ticker": commits the queue on a timer
    monitor        thread "git-monitor": notices changes, and refreshes repositories, backlog and faults
    sync           thread "git-sync": fetches, merges and pushes

Five locks can be held while git runs. A thread takes them in this order, and state.db's lock after them:

    Sync._sync_lock > Committer._commit_lock > a claim on paths > BacklogTracker._scan_lock
    > Repositories._discovery_lock

What they guard is published as immutable values, so reading a status waits for none of them; only
`backlog(fresh=True)` does. Every lock here that is called `_lock` guards a few fields of its owner, and is
never held across git, a callback or another lock.
"""
