import type { ApprovalRequest } from '../../protocol/events.js';
import type { ApprovalAnswer } from '../../protocol/methods.js';

/** Whether to number a question's options. If one starts with a digit, a typed number would be ambiguous. */
export function shouldNumberOptions({ options = [] }: ApprovalRequest): boolean {
  return !options.some((option) => /^\d/.test(option));
}

/** Turns what the user typed into an answer. A number selects the option that `approvalLines` printed with it. */
export function interpretAnswer(request: ApprovalRequest, typed: string): ApprovalAnswer {
  if (request.kind === 'tool') return { answer: typed };
  const { options = [] } = request;
  const word = typed.toLowerCase();
  const byNumber = shouldNumberOptions(request) && /^\d+$/.test(typed) ? options[Number(typed) - 1] : undefined;
  if (byNumber !== undefined) return { answer: byNumber, as: 'text' };
  const isDecision = (word === 'allow' || word === 'deny') && !options.some((option) => option.toLowerCase() === word);
  return isDecision ? { answer: word, as: 'decision' } : { answer: typed, as: 'text' };
}
