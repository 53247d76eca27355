"""The `workbench` command."""

TIMEOUT = 20  # the default of --timeout, in processor seconds
