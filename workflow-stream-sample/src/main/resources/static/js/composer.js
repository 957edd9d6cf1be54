import { $, setText } from './dom.js';

const MAX_LENGTH = 2000;

/** The box for the next message. A text stays in it until the server has taken it. */
export class Composer {
  #send;
  #ready = false;
  #sending = false;

  /** The function sends a text, and resolves to whether that worked. */
  constructor(send) {
    this.#send = send;
    $('prompt').oninput = () => this.#update();
    $('prompt').onkeydown = event => {
      if (event.key === 'Enter' && !event.shiftKey && !event.isComposing) this.#submit(event);
    };
    $('composer').onsubmit = event => this.#submit(event);
    for (const suggestion of document.querySelectorAll('.suggestion')) {
      suggestion.onclick = event => {
        $('prompt').value = suggestion.textContent;
        this.#submit(event);
      };
    }
  }

  /** Whether the chat can take a message. */
  set ready(ready) {
    this.#ready = ready;
    this.#update();
  }

  async #submit(event) {
    event.preventDefault();
    this.#update();
    if ($('send').disabled) return;
    $('prompt').focus();
    this.#sending = true;
    this.#update();
    if (await this.#send($('prompt').value)) $('prompt').value = '';
    this.#sending = false;
    this.#update();
  }

  #update() {
    const text = $('prompt').value;
    const length = [...text].length;
    const tooLong = length > MAX_LENGTH;
    const complaint = `A message has at most ${MAX_LENGTH.toLocaleString()} characters. This one has ${length.toLocaleString()}.`;
    setText($('too-long'), tooLong ? complaint : '');
    $('prompt').ariaInvalid = String(tooLong);
    $('prompt').readOnly = this.#sending;
    $('send').disabled = !this.#ready || this.#sending || tooLong || !text.trim();
  }
}
