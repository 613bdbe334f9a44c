"""One typed configuration for the command line, TOML files, Prefect and the docs."""
