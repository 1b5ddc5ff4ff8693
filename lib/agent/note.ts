const CALL = 'the `recall` tool of the `oct` MCP server (mcp__oct__recall)';

/** What an agent reads after each compaction. It names the MCP tool, since a sandboxed command cannot reach oct. */
export function composeNote(pins: string[]): string {
  return [
    '[oct recall] Your context was just compacted. The whole record is still searchable: every request, reply, command and output.',
    `When you need an exact detail that the summary lacks, do not guess or run things again. Call ${CALL} with {"query": "words to find"}.`,
    'To catch up, call it with {"compacted": true} for what was dropped, {"kind": "typed"} for all that the user asked, or {"failed": true} for what went wrong.',
    'The user does not see this note.',
    ...describePins(pins),
  ].join('\n');
}

export function describePins(pins: string[]): string[] {
  return pins.length === 0 ? [] : ['The user pinned this, and it still holds:', ...pins.map((pin) => `- ${pin}`)];
}
