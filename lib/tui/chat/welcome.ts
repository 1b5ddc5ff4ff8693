import type { Session } from '../../protocol/sessions.js';
import { DOT } from '../text/frame.js';
import { clip, fit, span, type Line } from '../text/line.js';
import { shortPath } from '../text/short-path.js';
import { THEME } from '../theme.js';

const FIRST_STEPS = [
  ['enter', 'Send a message, or steer the agent while it works'],
  ['/', 'Commands'],
  ['alt+v', 'Attach the image in the clipboard'],
  ['ctrl+r', 'Search all that the agent has seen, compacted or not'],
  ['ctrl+s', 'Switch session, or adopt one from a terminal'],
] as const;

/** The heading at the top of a chat. For an empty chat, it also lists the most useful keys. */
export function renderWelcome({ engine, cwd, worktree }: Session, isEmpty: boolean, width: number): Line[] {
  const title = [
    span('oct', THEME.selected),
    DOT,
    span(`${engine} in ${shortPath(cwd)}${worktree ? ` on ${worktree.branch}` : ''}`, THEME.muted),
  ];
  const steps = FIRST_STEPS.map(([key, effect]) => [...fit([span(`  ${key}`)], 11), span(effect, THEME.muted)]);
  return [[], title, ...(isEmpty ? [[], ...steps] : [])].map((line) => clip(line, width));
}
