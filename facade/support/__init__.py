"""The deadline and the views of flat tables that adapters and the MiniZinc writer share."""
