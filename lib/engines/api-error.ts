import { asObject, asString, parseJson } from '../protocol/json.js';

/** The sentence in an API's error body, or the body itself if it holds none. */
export function apiErrorMessage(body: string): string {
  const { error, message } = asObject(parseJson(body));
  return asString(asObject(error).message) || asString(error) || asString(message) || body.trim();
}
