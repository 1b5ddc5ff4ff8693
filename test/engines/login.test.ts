import t from 'tap';
import { loginVariableNames } from '../../lib/engines/login.js';

t.test("every switch of Claude Code's provider is part of the login, with the cloud's own variables", async (t) => {
  const namesIn = (env: Record<string, string>) => loginVariableNames({ protocol: 'claude' }, undefined, env);
  t.same(namesIn({ AWS_PROFILE: 'work', EDITOR: 'vi' }), []);
  for (const name of ['CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_USE_MANTLE', 'CLAUDE_CODE_USE_ANTHROPIC_AWS']) {
    t.same(namesIn({ [name]: '1', AWS_PROFILE: 'work', EDITOR: 'vi' }), [name, 'AWS_PROFILE']);
  }
});
