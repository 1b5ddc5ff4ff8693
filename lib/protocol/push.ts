/** The decrypted content of a Web Push message. */
export interface PushMessage {
  /** The id of the session that a tap opens. */
  session: string;
  title: string;
  body: string;
}

/** The answer to `GET /api/push`. */
export interface PushStatus {
  /** The key that a browser passes to its push service when it subscribes. */
  publicKey: string;
  /** The endpoint that the daemon holds for this browser. */
  endpoint: string | null;
}
