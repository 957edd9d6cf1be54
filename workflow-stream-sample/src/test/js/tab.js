import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { control, eventually } from './support.js';

export const DESKTOP = { width: 1120, height: 860 };
export const LAPTOP = { width: 1366, height: 650 };
export const PHONE = { width: 360, height: 740 };

let questions = 0;

// Firefox reports the end of an EventSource as an error of the page.
const LOST_CONNECTION = /establish a connection|connection to .* was interrupted/;

/** A page in one browser, as a user handles it. Most of the steps are for the sample's. */
export class Tab {
  /** Script errors, and what the page's content security policy has refused. */
  faults = [];
  /** The Network through which it visits the sample. */
  network;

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
    return this.page.goto(`${this.network.url}/?${randomUUID()}${fragment}`);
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

  boxes(selector) {
    return this.page.$$eval(selector, all => all.map(one => one.getBoundingClientRect().toJSON()));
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

  lists(...titles) {
    return this.reads('#chats .title', ...titles);
  }

  holds(draft) {
    return eventually(async () => assert.equal(await this.property('#prompt', 'value'), draft));
  }

  hasFocusIn(selector) {
    const isFocused = () => this.page.evaluate(selector => document.activeElement.matches(selector), selector);
    return eventually(async () => assert.ok(await isFocused(), `${selector} lacks the focus`));
  }

  /** Reloads, and records from then on each text that the first matching element has. */
  async reloadWatching(selector) {
    const script = await this.page.evaluateOnNewDocument(selector => {
      window.watched = [];
      new MutationObserver(() => {
        const text = document.querySelector(selector)?.textContent ?? '';
        if (text !== (watched.at(-1) ?? '')) watched.push(text);
      }).observe(document, { subtree: true, childList: true, characterData: true });
    }, selector);
    await this.page.reload();
    await this.page.removeScriptToEvaluateOnNewDocument(script.identifier);
  }

  watched() {
    return this.page.evaluate(() => window.watched);
  }

  async assertOnlyGrew() {
    const texts = await this.watched();
    assert.ok(texts.length > 0);
    assert.deepEqual(
      texts.filter((text, index) => !text.startsWith(texts[index - 1] ?? '')),
      [],
    );
  }

  /** Resolves to a question that nobody else asks, with its answer and a way to let the agent finish that. */
  async prepare(words) {
    const prompt = `${words} (${this.name} ${++questions})`;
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
