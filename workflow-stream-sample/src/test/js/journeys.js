// What a user does with a chat, in the same words for each client and its set-up from the manual.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { describe, test } from 'node:test';
import { AWKWARD, EVERY_PART, call, clientInput, fail, failWith, gate, histories, input, question, result, text } from './script.js';
import { APP_URL, OTHER_NODE_URL, eventually } from './support.js';

export const shows = (page, ...texts) => eventually(() => assert.deepEqual(page.texts(), texts));

const showsTools = (page, ...tools) => eventually(() => assert.deepEqual(page.tools(), tools));

export function endsWith(page, ...texts) {
  return eventually(() => assert.deepEqual([page.texts(), page.isRunning(), page.error()], [texts, false, undefined]));
}

/**
 * `open(chatId, url)` resolves to a page that has begun to load a chat from a node. A page has the actions `ask(text)`,
 * `edit(turn, text)`, `regenerate(turn)` and `stop()`, where the first turn is 0. What is on its screen is in `texts()`,
 * `isRunning()`, `error()` and `tools()`, which gives the city in each tool's input, and the tool's result. A page that
 * `takesQuestionBack` returns a question to its composer if it is stopped before the first word.
 */
export function testJourneys(open, { takesQuestionBack = false } = {}) {
  const load = async (id, url) => ({ id, ...(await open(id, url)) });
  const reload = page => load(page.id, OTHER_NODE_URL);

  /** Resolves to the question, once the page has been given it. */
  async function ask(page, ...plays) {
    const prompt = await question(...plays);
    await eventually(() => assert.ok(!page.isRunning()));
    page.ask(prompt);
    return prompt;
  }

  async function start(...plays) {
    const page = await load(randomUUID(), APP_URL);
    return [page, await ask(page, ...plays)];
  }

  /** Two turns, whose answers change each time that they are asked for. */
  async function twoTurns() {
    const [page, first] = await start([text('A')], [text('A again')]);
    await endsWith(page, first, 'A');
    const second = await ask(page, [text('B')], [text('B again')]);
    await endsWith(page, first, 'A', second, 'B');
    return [page, first, second];
  }

  /** Asserts that the page ends with these texts, that it can ask again, and that a reload shows the same. */
  async function assertGoesOn(page, ...texts) {
    await endsWith(page, ...texts);
    const next = await ask(page, [text('Next')]);
    await endsWith(page, ...texts, next, 'Next');
    await endsWith(await reload(page), ...texts, next, 'Next');
  }

  describe("a user's journeys", { concurrency: true }, () => {
    test('an answer with every kind of part is shown', async () => {
      const [page, prompt] = await start(EVERY_PART);

      await assertGoesOn(page, prompt, 'Looking it up.', AWKWARD, 'Done.');
    });

    test('a reload during an answer shows all of it, without the attempt that failed before', async () => {
      const { wait, open } = gate();
      const [page, prompt] = await start([text('Bad'), fail], [text('Half'), wait, text(' and half')]);
      await shows(page, prompt, 'Half');

      const reloaded = await reload(page);
      await shows(reloaded, prompt, 'Half');
      await open();

      await assertGoesOn(reloaded, prompt, 'Half and half');
    });

    test('an edit replaces the question and all that follows', async () => {
      const [page] = await twoTurns();
      const edited = await question([text('Edited')]);

      page.edit(0, edited);

      await assertGoesOn(page, edited, 'Edited');
    });

    test('regenerating replaces the last answer', async () => {
      const [page, first, second] = await twoTurns();

      page.regenerate(1);

      await assertGoesOn(page, first, 'A', second, 'B again');
    });

    test('regenerating an earlier answer drops all that follows', async () => {
      const [page, first] = await twoTurns();

      page.regenerate(0);

      await assertGoesOn(page, first, 'A again');
    });

    test("the server's retry takes the failed step off the screen before the next attempt speaks", async () => {
      const [failure, next] = [gate(), gate()];
      const [page, prompt] = await start(
        [text('First'), call('c', 'weather', { city: 'Oslo' }), result('c', 'Cold'), text('Bad'), failure.wait, fail],
        [next.wait, text('Good')],
      );
      await shows(page, prompt, 'First', 'Bad');

      await failure.open();

      await shows(page, prompt, 'First');
      await next.open();
      await assertGoesOn(page, prompt, 'First', 'Good');
      await showsTools(page, ['Oslo', 'Cold']);
    });

    test('a failed answer shows an error, and can be regenerated', async () => {
      const [page, prompt] = await start([text('Bad'), failWith('FILTERED')], [text('Good')]);
      await eventually(() => assert.deepEqual([page.error(), page.isRunning()], ['The answer failed.', false]));

      page.regenerate(0);

      await assertGoesOn(page, prompt, 'Good');
    });

    test('stop cuts off the agent, and keeps the text', async () => {
      const { wait, isCutOff } = gate();
      const [page, prompt] = await start([text('Half'), wait]);
      await shows(page, prompt, 'Half');

      await page.stop();

      await eventually(async () => assert.ok(await isCutOff()));
      await assertGoesOn(page, prompt, 'Half');
    });

    test(`stop before the first word ${takesQuestionBack ? 'withdraws' : 'keeps'} the question`, async () => {
      const [page, first] = await start([text('A')]);
      await endsWith(page, first, 'A');
      const prompt = await ask(page, [gate().wait]);
      await eventually(async () => assert.equal((await histories(prompt)).length, 1));

      await page.stop();

      await assertGoesOn(page, first, 'A', ...(takesQuestionBack ? [] : [prompt]));
    });

    test("a tool's input is shown while the model writes it, also after a reload", async () => {
      const { wait, open } = gate();
      const rest = [input('c', 'weather', 'lo"}'), call('c', 'weather', { city: 'Oslo' }), result('c', 'Cold'), text('Done')];
      const [page, prompt] = await start([input('c', 'weather', '{"city":"Os'), wait, ...rest]);
      await showsTools(page, ['Os', undefined]);
      const reloaded = await reload(page);
      await showsTools(reloaded, ['Os', undefined]);

      await open();

      for (const tab of [page, reloaded]) {
        await endsWith(tab, prompt, 'Done');
        await showsTools(tab, ['Oslo', 'Cold']);
      }
    });

    test("a retry in the middle of a tool's input leaves only the new call, though it has the same id", async () => {
      const { wait, open } = gate();
      const [page, prompt] = await start(
        [input('c', 'weather', '{"city":"Os'), wait, fail],
        [input('c', 'weather', '{"city":"Bern"}'), call('c', 'weather', { city: 'Bern' }), result('c', 'Mild'), text('Done')],
      );
      await showsTools(page, ['Os', undefined]);

      await open();

      await assertGoesOn(page, prompt, 'Done');
      await showsTools(page, ['Bern', 'Mild']);
    });

    for (const [owner, write] of [['the server', input], ['the page', clientInput]]) {
      test(`stop in the middle of the input to a tool of ${owner} says that it was not run`, async () => {
        const [page, prompt] = await start([write('c', 'weather', '{"city":"Os'), gate().wait]);
        await showsTools(page, ['Os', undefined]);

        page.stop();

        await assertGoesOn(page, prompt);
        assert.deepEqual(page.tools().map(([, outcome]) => outcome), ['The tool was not run.']);
        assert.equal((await histories(prompt)).length, 1);
      });
    }
  });
}
