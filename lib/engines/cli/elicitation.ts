import { asList, asNumber, asObject, asObjects, asString, type Json } from '../../protocol/json.js';
import type { Approvals, Question } from './approvals.js';

/** A question from an MCP server to the user, which the agent passes on. */
interface Elicitation {
  server: unknown;
  message: unknown;
  url: unknown;
  schema: unknown;
}

type Reply = { action: 'accept'; content: Json } | { action: 'decline' };

const YES_OR_NO = ['yes', 'no'];

/** Asks one question for each field of the form. A form with no fields becomes a yes-or-no question. */
export function elicit(approvals: Approvals, key: unknown, form: Elicitation, reply: (reply: Reply) => void): void {
  const summary = `The MCP server ${asString(form.server)} asks`;
  const message = [form.message, form.url].map(asString).filter(Boolean).join('\n');
  const wanted = Object.entries(asObject(asObject(form.schema).properties)).map(([name, field]) => ({
    name,
    field: asObject(field),
  }));
  const questions = wanted.map(({ name, field }): Question => {
    const label = asString(field.description) || asString(field.title) || name;
    const choices = choicesOf(field);
    const titles = choices.filter(({ title }) => title).map(({ value, title }) => `${value}: ${title}`);
    const several = field.type === 'array' ? ['Name several with commas.'] : [];
    const options = choices.length > 0 ? choices.map(({ value }) => value) : undefined;
    return { summary, question: [message, label, ...titles, ...several].join('\n'), options };
  });
  if (wanted.length === 0) questions.push({ summary, question: message, options: YES_OR_NO });

  approvals.ask(key, questions, (answers, refusal) => {
    if (refusal || (wanted.length === 0 && !isYes(answers[0]!))) return reply({ action: 'decline' });
    const values = wanted.map(({ name, field }, index) => [name, valueOf(field, answers[index]!)]);
    reply({ action: 'accept', content: asObject(Object.fromEntries(values)) });
  });
}

/** The values that a field allows, with their titles. A multiple-choice field lists them under `items`. */
function choicesOf(field: Json): { value: string; title: string }[] {
  const { enum: values, enumNames, oneOf, anyOf } = field.type === 'array' ? asObject(field.items) : field;
  const plain = field.type === 'boolean' ? YES_OR_NO : asList(values);
  const choices: Json[] = [
    ...plain.map((value, index) => ({ const: value, title: asList(enumNames)[index] })),
    ...asObjects(oneOf ?? anyOf),
  ];
  return choices.map((choice) => ({
    value: asString(choice.const) || (asNumber(choice.const)?.toString() ?? ''),
    title: asString(choice.title),
  }));
}

function valueOf({ type }: Json, answer: string): unknown {
  if (type === 'boolean') return isYes(answer);
  if (type === 'array') return answer.split(',').map((item) => item.trim());
  return (type === 'number' || type === 'integer') && Number.isFinite(Number(answer)) ? Number(answer) : answer;
}

function isYes(answer: string): boolean {
  return /^(y|yes|true|ok|allow|always)$/i.test(answer.trim());
}
