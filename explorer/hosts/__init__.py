"""Where the lesson runs: the server, a notebook, or a command. Every queue and cache belongs to a host."""
