import { setText } from './dom.js';
import { server } from './server.js';

/** A place for one error. An error about an outage goes by itself when the server answers again. */
export class Notice {
  #element;
  #isOutage = false;

  constructor(element) {
    this.#element = element;
    server.addEventListener('answered', () => this.#isOutage && this.clear());
  }

  show = error => {
    this.#isOutage = error.isOutage;
    setText(this.#element, error.message);
  };

  clear() {
    this.#isOutage = false;
    setText(this.#element, '');
  }
}
