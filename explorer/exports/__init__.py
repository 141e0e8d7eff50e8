"""Files to take away: tables, traces, handouts, worksheets and the lesson in one file."""
