"""Running a model: a pass, generation, switches, and the server's queues and cache."""
