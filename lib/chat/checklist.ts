import type { Step } from '../protocol/steps.js';

const CHECKBOXES = { pending: '[ ]', active: '[>]', done: '[x]' };

/** A step's to-do list as plain text, with one line for each item. */
export function checklistOf({ todos = [] }: Step): string[] {
  return todos.map(({ status, text }) => `${CHECKBOXES[status]} ${text}`);
}
