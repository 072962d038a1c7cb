export const en = {
  mcp: {
    title: 'MCP',
  },
}

export const zh: typeof en = {
  mcp: {
    title: 'MCP',
  },
}
