import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { APP_URL, control, eventually } from './support.js';

export const DESKTOP = { width: 1120, height: 860 };
export const PHONE = { width: 360, height: 740 };

// Firefox reports the end of an EventSource as an error of the page.
const LOST_CONNECTION = /establish a connection|connection to .* was interrupted/;

/** The sample's page in one browser, as a user handles it. */
export class Tab {
  /** Script errors, and what the page's content security policy has refused. */
  faults = [];

  static async open(browser, name) {
    const tab = new Tab();
    tab.name = name;
    tab.page = await browser.newPage({ type: 'window' });
    tab.page.on('pageerror', error => LOST_CONNECTION.test(error.message) || tab.faults.push(error));
    tab.page.on('console', message => /Content.Security.Policy/i.test(message.text()) && tab.faults.push(message.text()));
    await tab.page.setViewport(DESKTOP);
    return tab;
  }

  /** Loads the page afresh, even if only the fragment differs. */
  visit(fragment = '') {
    return this.page.goto(`${APP_URL}/?${randomUUID()}${fragment}`);
  }

  fragment() {
    return this.page.evaluate(() => location.hash);
  }

  /** The text of each visible element that matches. */
  texts(selector) {
    return this.page.$$eval(selector, all => all.filter(one => one.checkVisibility()).map(one => one.textContent));
  }

  reads(selector, ...texts) {
    return eventually(async () => assert.deepEqual(await this.texts(selector), texts));
  }

  property(selector, name) {
    return this.page.$eval(selector, (element, name) => element[name], name);
  }

  async press(selector, options) {
    await eventually(async () => assert.ok(!(await this.property(selector, 'disabled')), `${selector} is disabled`));
    await this.page.click(selector, options);
  }

  /** Puts text into the box as pasting does, which obeys a maxlength. */
  paste(text) {
    return this.page.$eval(
      '#prompt',
      (box, text) => {
        box.focus();
        box.select();
        document.execCommand('insertText', false, text);
      },
      text,
    );
  }

  async send(text) {
    await this.paste(text);
    await this.press('#send');
  }

  async shows(state, ...answers) {
    await this.reads('[data-role=assistant] .text', ...answers);
    await this.reads('#state', state);
  }

  /** Waits for the list to show this state and reason for the chat with this title. */
  lists(title, state, reason = '') {
    const rows = () =>
      this.page.$$eval('#chats a', links =>
        links.map(link => ['.title', '.state', '.reason'].map(part => link.querySelector(part).textContent)),
      );
    return eventually(async () => assert.deepEqual((await rows()).filter(row => row[0] === title), [[title, state, reason]]));
  }

  /** Resolves to a question that no other browser asks, with its answer and a way to let the agent finish that. */
  async prepare(words) {
    const prompt = `${words} (${this.name})`;
    return { prompt, ...(await control('answer', prompt)), finish: () => control('continue', prompt) };
  }

  /** Begins a chat, and returns once the agent has fallen silent in the middle of its answer. */
  async halfAnswered(words) {
    const answer = await this.prepare(words);
    await this.send(answer.prompt);
    await this.shows('Running', answer.half);
    return answer;
  }
}
