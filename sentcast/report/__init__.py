"""The cross-section report, and its forms: JSON, HTML, Markdown and a terminal table."""
