import type { StandInTurn } from '../support/stand-in.js';

/** A turn with two runs, an edit and a reason, for both chats to search. */
export function playRepair(turn: StandInTurn) {
  turn.runTool('make import', 'batch 1 late', { failed: true });
  turn.say('I will raise the timeout, because the archive is slow.');
  const input = {
    file_path: `${turn.process.cwd}/src/importer.ts`,
    old_string: 'const timeout = 5;',
    new_string: 'const timeout = 90;',
  };
  const call = { type: 'tool_use', id: 'toolu_edit', name: 'Edit', input };
  turn.process.save({ type: 'assistant', message: { id: 'msg_edit', role: 'assistant', content: [call] } });
  const result = { type: 'tool_result', tool_use_id: 'toolu_edit', content: 'The file has been updated.' };
  turn.process.save({ type: 'user', message: { role: 'user', content: [result] } });
  turn.runTool('make import', 'batch 2 ok').finish('Mended.');
}
