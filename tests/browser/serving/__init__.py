"""The page together with its server: installing, starting, routes, models and delays."""
