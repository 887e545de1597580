"""The MCP server: a thin front on the operations of a space."""
