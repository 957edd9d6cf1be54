import type { FileUIPart, UIMessage } from 'ai';

/** How to reach the chat's routes. */
export interface ServerOptions {
  /** Where the routes are. The default is `/api/chat`. */
  api?: string;
  /** Sent with each request, such as a CSRF or bearer token. A function is called for each one. */
  headers?: HeadersInit | (() => HeadersInit | undefined | PromiseLike<HeadersInit | undefined>);
  /** As for `fetch`. A page on another origin needs `include` to send cookies. */
  credentials?: RequestCredentials;
  /** After how many milliseconds a silent connection is given up. The default is 10,000. Keep it above the heartbeat. */
  timeout?: number;
}

export interface RequestOptions {
  /** Further fields, which the agent finds in `turn.request()`. */
  body?: object;
  headers?: HeadersInit;
}

export interface ChatInfo {
  id: string;
  title: string | null;
  createdAt: string;
  updatedAt: string;
  metadata: Record<string, unknown>;
}

/** The server sets the named fields, on answers. The others are the app's. */
export interface Metadata {
  state?: 'OPEN' | 'COMPLETED' | 'FAILED' | 'CANCELLED';
  /** Whether an open answer still waits for its turn. */
  queued?: boolean;
  /** Why the answer failed, as a code such as `TOO_LONG`. */
  failure?: string;
  usage?: { inputTokens: number; outputTokens: number; incomplete?: boolean };
  [field: string]: unknown;
}

/** A message has a time once it is stored, and an author if a user wrote it. */
export type Message = UIMessage<Metadata> & { createdAt?: string; author?: string };

export type Part = Message['parts'][number];

/** `refused` and `deleted` are final. The chat recovers from `reconnecting` by itself. */
export type Connection = 'connecting' | 'live' | 'reconnecting' | 'refused' | 'deleted';

/** Never changed in place. A message that has not changed stays the same object. */
export interface ChatState {
  /** Null until the chat is loaded, and if it does not exist yet. */
  readonly info: ChatInfo | null;
  /** Oldest first. */
  readonly messages: readonly Message[];
  readonly hasEarlier: boolean;
  readonly connection: Connection;
  /** Why the connection is `reconnecting` or `refused`. */
  readonly error: ChatError | undefined;
}

export interface Question {
  /** Give the same id when the user tries again after an error, and the question is answered once. */
  id?: string;
  text?: string;
  /** From `upload`. */
  files?: FileUIPart[];
  /** In place of `text` and `files`. */
  parts?: Part[];
  metadata?: object;
}

/** A chat, kept as the server has it. A request that meets an outage is repeated four times before it fails. */
export class LiveChat {
  /** The chat need not exist yet. */
  constructor(id: string, options?: ServerOptions);
  readonly id: string;
  readonly state: ChatState;
  /** Calls the listener after each change, until the result is called. The chat is connected while it has a listener. */
  subscribe(listener: (state: ChatState) => void): () => void;
  /** Puts the page of messages before the first loaded one into the state. */
  loadEarlier(): Promise<void>;
  /**
   * Resolves once the server has the question, which is queued if an answer is running. `replacing` names a question
   * that leaves the history with all that follows it: give new text to edit it, or the question itself to regenerate.
   */
  send(question: Question, options?: RequestOptions & { replacing?: string }): Promise<void>;
  /** Decides the approval with this id, which is a tool part's `approval.id`. */
  decide(decision: { id: string; approved: boolean; reason?: string }, options?: RequestOptions): Promise<void>;
  /** Sends an answer's waiting tool parts back, in the state `output-available`, `output-error` or `approval-responded`. */
  reply(answerId: string, parts: Part[], options?: RequestOptions): Promise<void>;
  /** Stops the running answer, wherever it runs. The next queued one then begins. */
  stop(): Promise<void>;
  /** Takes a queued question back. It fails with 409 if its answer has begun. */
  withdraw(questionId: string): Promise<void>;
  upload(file: File): Promise<FileUIPart>;
  rename(title: string): Promise<ChatInfo>;
  delete(): Promise<void>;
}

/** The message is the server's explanation, if it gave one. */
export class ChatError extends Error {
  /** The HTTP status, if there was a response. */
  readonly status: number | undefined;
  /** The seconds of the response's `Retry-After`. */
  readonly retryAfter: number | undefined;
}

/** The caller's chats, last active first. For the next page, give the last one's `updatedAt` as `before`. */
export function listChats(options?: ServerOptions & { before?: string; limit?: number }): Promise<ChatInfo[]>;

/** A random id for a chat or a question. */
export function newId(): string;

/** The answer that is being written, which need not be the last message. */
export function runningAnswer<M extends UIMessage>(messages: readonly M[]): M | undefined;

/** Whether a part is a tool call that waits for a decision, or for a result from the page. */
export function awaitsPage(part: Part): boolean;
