"""Files as users save them, to DataFrames."""
