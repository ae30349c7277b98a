"""The admission gate's checks. Each runs in a process of its own, fenced in as a call is."""
