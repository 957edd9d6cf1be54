import { $, fromTemplate, setText, showList } from './dom.js';

const MAX_LENGTH = 2000;

/** The box for the next question, which shows a Draft. */
export class Composer {
  #actions;
  #draft;
  #isOpen = false;

  /** Each action resolves to false if it failed. `upload` otherwise resolves to a file part. */
  constructor(actions) {
    this.#actions = actions;
    $('prompt').oninput = () => this.#change({ text: $('prompt').value });
    $('prompt').onkeydown = event => {
      if (event.key === 'Enter' && !event.shiftKey && !event.isComposing) this.#submit(event);
    };
    $('composer').onsubmit = event => this.#submit(event);
    $('attach').onclick = () => $('file').click();
    $('file').onchange = () => {
      for (const file of $('file').files) this.#attach(file);
      $('file').value = '';
      this.focus();
    };
    for (const suggestion of document.querySelectorAll('.suggestion')) {
      suggestion.onclick = event => this.#suggest(suggestion.textContent, event);
    }
  }

  set draft(draft) {
    this.#draft = draft;
  }

  show({ messages, isOpen, isRunning }) {
    this.#draft.settle(messages);
    this.#isOpen = isOpen;
    if (!isRunning && document.activeElement === $('stop')) this.focus();
    $('stop').disabled = !isRunning;
    $('prompt').placeholder = isRunning ? 'Queue a question' : 'Ask anything';
    this.#update();
  }

  focus() {
    $('prompt').focus();
  }

  /** A suggestion never takes the place of the user's own words. */
  #suggest(text, event) {
    const own = this.#draft.text.trim();
    this.#change({ text: own && own !== text ? `${this.#draft.text}\n${text}` : text });
    if (this.#draft.text === text) this.#submit(event);
    else this.focus();
  }

  async #submit(event) {
    event.preventDefault();
    if ($('send').disabled) return;
    this.focus();
    const draft = this.#draft;
    const question = draft.toQuestion();
    this.#change({ isSending: true });
    if (await this.#actions.send(question)) draft.settle([question]);
    this.#change({ isSending: false }, draft);
  }

  async #attach(file) {
    const draft = this.#draft;
    this.#change({ uploads: draft.uploads + 1 });
    const part = await this.#actions.upload(file);
    this.#change({ uploads: draft.uploads - 1, files: part ? [...draft.files, part] : draft.files }, draft);
  }

  #change(fields, draft = this.#draft) {
    draft.change(fields);
    this.#update();
  }

  #update() {
    const { text, files, uploads, isSending } = this.#draft;
    const length = [...text].length;
    const tooLong = length > MAX_LENGTH;
    const complaint = `A message has at most ${MAX_LENGTH.toLocaleString()} characters. This one has ${length.toLocaleString()}.`;
    const isEmpty = !text.trim() && files.length === 0;
    if ($('prompt').value !== text) $('prompt').value = text;
    $('prompt').ariaInvalid = String(tooLong);
    setText($('too-long'), tooLong ? complaint : '');
    setText($('activity'), isSending ? 'Sending…' : uploads > 0 ? 'Uploading…' : '');
    $('attach').disabled = !this.#isOpen;
    $('send').disabled = !this.#isOpen || isSending || uploads > 0 || tooLong || isEmpty;
    showList($('attachments'), files, {
      key: file => file.url,
      create: () => fromTemplate('attachment'),
      update: (item, file) => this.#showAttachment(item, file),
    });
  }

  #showAttachment(item, file) {
    setText(item.querySelector('.label'), file.filename ?? file.mediaType);
    item.querySelector('.remove').onclick = () => {
      this.focus();
      this.#change({ files: this.#draft.files.filter(each => each !== file) });
    };
  }
}
