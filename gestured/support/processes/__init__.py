"""Starting, watching and stopping child processes, in the same way on every system.

A child runs one job, a function of its `Link` to the parent. Its log records and its failure travel over that
link. No signal is needed to stop it: the job returns once the link has ended, which also happens when the
parent is killed.
"""
