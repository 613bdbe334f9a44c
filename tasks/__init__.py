"""Prefect tasks: a name, retries, caching and artifacts around one library call each."""
