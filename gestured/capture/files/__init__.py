"""Files wherever a recording is taken: CSV files are parsed, and videos and photographs are tracked."""
