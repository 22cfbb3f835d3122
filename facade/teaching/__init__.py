"""Shows how solving works: propagation alone, traces, and search written in plain Python."""
