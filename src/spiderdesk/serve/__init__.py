"""Episodes served to other programs: over HTTP, OpenEnv and MCP, to Gymnasium, and to a browser."""
