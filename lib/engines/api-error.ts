import { asObject, asString, parseJson } from '../protocol/json.js';

/** The message in an API's error body, or the whole body if it has no message. */
export function apiErrorMessage(body: string): string {
  const { error, message } = asObject(parseJson(body));
  return asString(asObject(error).message) || asString(error) || asString(message) || body.trim();
}
