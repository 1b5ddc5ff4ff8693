import type { Span } from '../../protocol/spans.js';
import { assignment, kubernetesSecret, valueField } from './assignments.js';
import { passwordKeyword, passwordOption } from './commands.js';
import { authorization, cookies, tokenInPath, urlCredentials } from './http.js';
import { applyRule } from './rule.js';

const RULES = [
  assignment,
  valueField,
  kubernetesSecret,
  urlCredentials,
  authorization,
  cookies,
  tokenInPath,
  passwordOption,
  passwordKeyword,
];

/** Adds the values that look secret because of their label to `spans`, in any order. */
export function findGuesses(text: string, spans: Span[]): void {
  for (const rule of RULES) applyRule(rule, text, spans);
}
