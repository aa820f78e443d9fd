"""The operator's page and API, behind `--admin-token`."""
