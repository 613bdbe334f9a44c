"""Suggestions for a person who is typing: the library interface, the HTTP API and the playground."""
