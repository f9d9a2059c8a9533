"""The learned parser: from a message and a schema to queries. See docs/parser.md."""
