import { defineCommand } from './shell/command.js';
import { execute } from './shell/run.js';
import { web } from './verbs/web.js';

/** `oct web` as a program by itself, so that its one request does not wait for all of `oct` to load. */
export const command = defineCommand({
  name: 'oct',
  summary: web.summary,
  options: {},
  unparsed: true,
  run: (_options, [_verb, ...rest]) => execute(web, 'oct web', rest),
});
