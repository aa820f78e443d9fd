"""Where tables outlive the process."""
