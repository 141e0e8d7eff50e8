"""Where an encoder alone ends: the blanks are filled."""
