import { newId } from './client.js';

const drafts = new Map();

/** What the user is writing in one chat. It survives a reload, and stays until the server has taken it. */
export class Draft {
  text = '';
  /** Uploaded file parts. */
  files = [];
  /** How many uploads and whether a question are under way. */
  uploads = 0;
  isSending = false;

  #key;
  /** The question that was last sent, while it is unknown whether the server has it. */
  #sent;

  static of(chatId) {
    if (!drafts.has(chatId)) drafts.set(chatId, new Draft(`draft ${chatId}`));
    return drafts.get(chatId);
  }

  constructor(key) {
    this.#key = key;
    const saved = JSON.parse(sessionStorage.getItem(key));
    if (saved) ({ text: this.text, files: this.files, sent: this.#sent } = saved);
  }

  change(fields) {
    const { text, files } = Object.assign(this, fields);
    try {
      if (text || files.length > 0) sessionStorage.setItem(this.#key, JSON.stringify({ text, files, sent: this.#sent }));
      else sessionStorage.removeItem(this.#key);
    } catch {
      // The storage is full. The draft lasts until a reload.
    }
  }

  /** The same words keep their id when they are sent again, so the server answers them once. */
  toQuestion() {
    const question = { id: this.#sent?.id, text: this.text, files: this.files };
    if (JSON.stringify(question) !== JSON.stringify(this.#sent)) this.#sent = { ...question, id: newId() };
    this.change({});
    return this.#sent;
  }

  /** Drops what was sent, if it is among these stored messages. What the user has added meanwhile stays. */
  settle(messages) {
    const sent = this.#sent;
    if (!sent || !messages.some(({ id }) => id === sent.id)) return;
    this.#sent = undefined;
    this.change({
      text: this.text.startsWith(sent.text) ? this.text.slice(sent.text.length) : this.text,
      files: this.files.filter(file => !sent.files.some(({ url }) => url === file.url)),
    });
  }
}
