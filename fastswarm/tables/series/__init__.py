"""From a table to series on regular steps: its times, its calendar, its columns and its timeline."""
