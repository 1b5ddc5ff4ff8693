import type { ApprovalRequest } from '../../protocol/events.js';
import type { ApprovalAnswer } from '../../protocol/methods.js';

/** Options that are numbers themselves are listed with no numbers, so that a typed number has one meaning. */
export function numbersOptions({ options = [] }: ApprovalRequest): boolean {
  return !options.some((option) => /^\d/.test(option));
}

/** What a person meant by `typed`, who saw the request as `approvalLines` prints it. */
export function interpretAnswer(request: ApprovalRequest, typed: string): ApprovalAnswer {
  if (request.kind === 'tool') return { answer: typed };
  const { options = [] } = request;
  const word = typed.toLowerCase();
  const byNumber = numbersOptions(request) && /^\d+$/.test(typed) ? options[Number(typed) - 1] : undefined;
  if (byNumber !== undefined) return { answer: byNumber, as: 'text' };
  const isDecision = (word === 'allow' || word === 'deny') && !options.some((option) => option.toLowerCase() === word);
  return isDecision ? { answer: word, as: 'decision' } : { answer: typed, as: 'text' };
}
