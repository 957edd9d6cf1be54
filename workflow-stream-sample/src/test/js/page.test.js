import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { after, before, test } from 'node:test';
import { launchBrowsers } from './browsers.js';
import { call, fail, gate, result, text } from './script.js';
import { APP_URL, control, eventually, getJson } from './support.js';
import { DESKTOP, PHONE, Tab } from './tab.js';

const SCREENSHOTS = '../../../target/screenshots';
const NOT_ANSWERING = 'The server or its database is not answering.';

let browsers, tabs;

before(async () => {
  await control('startUp');
  mkdirSync(SCREENSHOTS, { recursive: true });
  browsers = await launchBrowsers();
  tabs = await Promise.all(Object.entries(browsers).map(([name, browser]) => Tab.open(browser, name)));
});

after(() => Promise.all(Object.values(browsers).map(browser => browser.close())));

/** Takes the same steps in both browsers at once, and resolves to the results by the browser's name. */
async function inBoth(steps) {
  const results = await Promise.allSettled(tabs.map(steps));
  const named = tabs.map(({ name, faults }, index) => {
    const { status, value, reason } = results[index];
    if (status === 'rejected') throw new Error(`It failed in ${name}`, { cause: reason });
    assert.deepEqual(faults.splice(0), []);
    return [name, value];
  });
  return Object.fromEntries(named);
}

/** A test that begins on the page of a new chat, in both browsers. */
function pageTest(name, steps) {
  test(name, t => inBoth(tab => tab.visit().then(() => steps(tab, t))));
}

async function anotherTab(t, tab, fragment) {
  const other = await Tab.open(browsers[tab.name], tab.name);
  t.after(() => other.page.close());
  await other.visit(fragment);
  return other;
}

/** Begins a chat as another client would. Its answer stays half done. */
async function beginChat(prompt) {
  const id = randomUUID();
  const response = await fetch(`${APP_URL}/api/chat`, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify({ id, messages: [{ id: 'q', role: 'user', parts: [{ type: 'text', text: prompt }] }] }),
  });
  await response.body.cancel();
  return id;
}

/** Opens a bare EventSource, and returns a check of everything that it has dispatched. */
async function listen({ page }, run) {
  await page.evaluate(url => {
    const source = new EventSource(url);
    window.events = [];
    source.onmessage = event => events.push(JSON.parse(event.data));
    source.addEventListener('end', event => events.push(JSON.parse(event.data)));
    source.onerror = () => source.readyState === EventSource.CLOSED && events.push({ closed: true });
  }, `/runs/${run}/output`);
  return (...expected) => eventually(async () => assert.deepEqual(await page.evaluate('events'), expected));
}

pageTest('a conversation shows its tool call, and goes on across a reload in the middle of an answer', async tab => {
  const { prompt, half, whole, finish } = await tab.halfAnswered('What happens if I reload?');
  const tool = ['countWords', JSON.stringify({ text: prompt }), '{"words":6}'];
  await tab.reads('.tool :is(.name, code)', ...tool);

  await tab.page.reload();

  await tab.shows('Running', half);
  await tab.reads('.tool :is(.name, code)', ...tool);
  await finish();
  await tab.shows('Completed', whole);
  const next = await tab.prepare('And then?');
  await next.finish();
  await tab.paste(next.prompt);
  await tab.page.keyboard.press('Enter');
  await tab.shows('Completed', whole, next.whole);
  await tab.reads('[data-role=user] .text', prompt, next.prompt);
  await tab.lists(prompt, 'Completed');
});

pageTest('a second tab catches up, keeps pace, and sees the next question', async (tab, t) => {
  const { half, whole, finish } = await tab.halfAnswered('Can two tabs follow one answer?');

  const second = await anotherTab(t, tab, await tab.property('#second-tab', 'hash'));

  await second.shows('Running', half);
  await finish();
  await second.shows('Completed', whole);
  const next = await second.prepare('Asked in the second tab');
  await second.send(next.prompt);
  await tab.shows('Running', whole, next.half);
});

pageTest('stop cuts off the agent, and the chat can be opened again from the list', async tab => {
  const { prompt, half } = await tab.halfAnswered('Write until I stop you');
  const fragment = await tab.fragment();

  await tab.press('#stop');

  await tab.shows('Stopped', half);
  await eventually(async () => assert.ok(await control('isCutOff', prompt)));
  await tab.press('#new-chat');
  await tab.reads('.message');
  await tab.lists(prompt, 'Stopped');
  await tab.press(`#chats a[href="${fragment}"]`);
  await tab.shows('Stopped', half);
  await tab.reads('.message > .state', 'Stopped');
});

pageTest('a failed attempt leaves the screen while the answer goes on, and its tool call stays', async tab => {
  const [first, second] = [gate(), gate()];
  const prompt = `Try twice (${tab.name})`;
  await control('script', prompt, [
    [call('c', 'look', {}), result('c', 1), text('Bad'), first.wait, fail],
    [text('Good'), second.wait],
  ]);
  await tab.send(prompt);
  await tab.shows('Running', 'Bad');

  await first.open();

  await tab.shows('Running', 'Good');
  await tab.reads('.tool .name', 'look');
});

pageTest('markup in a question stays text, in the answer, the tool call and the list too', async tab => {
  const { prompt, half } = await tab.halfAnswered('<img src=x onerror="throw 1"><b>bold</b> &amp; שלום 🙂');

  assert.ok(half.includes(prompt));
  await tab.reads('[data-role=user] .text', prompt);
  await tab.reads('.tool .input', JSON.stringify({ text: prompt }));
  await tab.lists(prompt, 'Running');
  assert.equal((await tab.page.$$('img, b')).length, 0);
});

pageTest('a double click sends one request', async tab => {
  const { prompt, half } = await tab.prepare('Twice?');
  await tab.paste(prompt);
  await tab.page.evaluate(() => {
    const { fetch } = window;
    window.posts = 0;
    window.fetch = (url, options) => ((posts += options.method === 'POST'), fetch(url, options));
  });

  await tab.press('#send', { count: 2 });

  await tab.shows('Running', half);
  await tab.lists(prompt, 'Running');
  assert.equal(await tab.page.evaluate('posts'), 1);
});

pageTest('a question that is too long is kept whole, and the page says so', async tab => {
  await tab.paste('x'.repeat(3000));

  await tab.reads('#too-long', 'A message has at most 2,000 characters. This one has 3,000.');
  assert.equal((await tab.property('#prompt', 'value')).length, 3000);
  assert.ok(await tab.property('#send', 'disabled'));

  await tab.paste('🙂'.repeat(2000));
  await tab.reads('#too-long');
  assert.ok(!(await tab.property('#send', 'disabled')));
});

pageTest('the keyboard focus stays in the list while its rows change', async tab => {
  const { prompt, finish } = await tab.halfAnswered('Keep the focus');
  await tab.lists(prompt, 'Running');
  const fragment = await tab.fragment();
  await tab.page.focus(`#chats a[href="${fragment}"]`);

  await finish();
  await beginChat(`A new row (${tab.name})`);

  await tab.lists(prompt, 'Completed');
  await tab.lists(`A new row (${tab.name})`, 'Running');
  assert.equal(await tab.page.evaluate(() => document.activeElement.hash), fragment);
});

pageTest('the address of an unknown chat is not found', async tab => {
  for (const fragment of ['#chat=unknown', '#%/', `#chat=${'x'.repeat(200)}`, '#chat=..']) {
    await tab.visit(fragment);

    await tab.reads('#not-found strong', 'Not found');
    await tab.reads('#state', '');
  }
});

pageTest('a long chat shows its last 50 messages, and earlier ones on request', async tab => {
  const questions = Array.from({ length: 70 }, (_, number) => `Question ${number}`);
  await control('addQuestions', `long-${tab.name}`, 70);
  await tab.visit(`#chat=long-${tab.name}`);
  await tab.reads('[data-role=user] .text', ...questions.slice(20));

  await tab.press('#earlier');
  await tab.reads('#earlier');
  const { prompt } = await tab.halfAnswered('One more');

  await tab.reads('[data-role=user] .text', ...questions, prompt);
});

pageTest('with six tabs on running answers, each goes on and stop works', async (tab, t) => {
  const first = await tab.halfAnswered('The first of six');
  const answer = await tab.prepare('The other five');
  const fragment = `#chat=${await beginChat(answer.prompt)}`;
  const others = [];
  while (others.length < 5) others.push(await anotherTab(t, tab, fragment));
  for (const other of others) await other.shows('Running', answer.half);

  await tab.press('#stop');

  await tab.shows('Stopped', first.half);
  await answer.finish();
  for (const other of others) await other.shows('Completed', answer.whole);
});

pageTest('at the width of a phone nothing moves while an answer comes, and nothing sticks out', async (tab, t) => {
  t.after(() => tab.page.setViewport(DESKTOP));
  await tab.page.setViewport(PHONE);
  const layout = () =>
    tab.page.$$eval('.card, #transcript, #prompt, #send, #stop, #generate, #progress', all =>
      all.map(one => [one.id, one.getBoundingClientRect().toJSON()]),
    );
  await tab.reads('#stored', 'Nothing stored yet');
  const atFirst = await layout();

  const { prompt, whole, finish } = await tab.halfAnswered('Unbroken'.repeat(10));
  await tab.lists(prompt, 'Running');
  assert.deepEqual(await layout(), atFirst);
  await finish();
  await tab.shows('Completed', whole);

  assert.deepEqual(await layout(), atFirst);
  for (const selector of ['html', '#transcript', '#chats']) {
    assert.equal(await tab.property(selector, 'scrollWidth'), await tab.property(selector, 'clientWidth'));
  }
  await tab.page.screenshot({ path: `${SCREENSHOTS}/${tab.name}-phone.png`, fullPage: true });
});

pageTest('an EventSource gets exactly the tokens, then the end, and stops by itself', async tab => {
  const tokens = ['La', ' frase', '', 'a\n\nb\n'];
  for (const token of tokens) await control('append', `run-${tab.name}/output`, token);
  await control('complete', `run-${tab.name}/output`);

  const hasSeen = await listen(tab, tab.name);

  await hasSeen(...tokens, { state: 'COMPLETED' }, { closed: true });
});

test('across a restart an EventSource resumes, and the interrupted answer shows as failed, with the cause', async t => {
  t.after(() => control('startUp'));
  await control('append', 'run-restart/output', 'before');
  const earlier = await inBoth(async tab => {
    await tab.visit();
    const hasSeen = await listen(tab, 'restart');
    await hasSeen('before');
    return { hasSeen, ...(await tab.halfAnswered('What if the server goes away?')) };
  });

  await control('shutDown');
  await inBoth(tab => tab.shows('Reconnecting', earlier[tab.name].half));
  await control('append', 'run-restart/output', 'meanwhile');
  await control('startUp');

  await inBoth(async tab => {
    const { hasSeen, prompt, half } = earlier[tab.name];
    await tab.shows('Failed', half);
    await tab.lists(prompt, 'Failed', "The producer's node shut down");
    await hasSeen('before', 'meanwhile');
  });
});

test('while the database is down the page says so, and afterwards its errors clear', async () => {
  await control('stopDatabase');
  let answers;
  try {
    answers = await inBoth(async tab => {
      const answer = await tab.prepare('Is anybody there?');
      await tab.visit();
      await tab.send(answer.prompt);
      await tab.reads('#chat-error', NOT_ANSWERING);
      await tab.reads('#list-error', `The list could not be loaded. ${NOT_ANSWERING}`);
      await tab.reads('#no-chats');
      return answer;
    });
  } finally {
    await control('startDatabase');
  }

  await inBoth(async tab => {
    const { prompt, half } = answers[tab.name];
    await tab.reads('[role=alert]');
    await tab.press('#send');
    await tab.shows('Running', half);
    await tab.lists(prompt, 'Running');
  });
});

test('while the large stream is being written, a page that loads shows the progress and cannot generate', async () => {
  await control('append', 'large/output', 'A chunk');

  await inBoth(async tab => {
    await tab.visit();
    await tab.reads('#stored', '1 of 11,597 chunks, 0 MB');
    assert.ok(await tab.property('#generate', 'disabled'));
  });

  await control('complete', 'large/output');
  await inBoth(tab => eventually(async () => assert.ok(!(await tab.property('#generate', 'disabled')))));
});

test('the large stream is generated across a reload, and read from 1,900 behind its tail', async () => {
  await tabs[0].press('#generate');
  await eventually(async () => assert.ok((await tabs[0].property('#progress', 'value')) > 1));
  await tabs[0].page.reload();
  await eventually(async () => assert.equal((await getJson(`${APP_URL}/large`)).state, 'COMPLETED'), 120_000);

  await inBoth(async tab => {
    await tab.reads('#stored', '11,597 chunks, 350 MB, completed');
    await tab.press('#jump');

    await tab.reads('#first-index, #received, #received-size', '9,697', '1,900', '57 MB');
    assert.match(await tab.property('#first-time', 'textContent'), /^[\d,]+ ms$/);
    assert.match(await tab.property('#preview', 'textContent'), /^step 11596: /);
    await tab.reads('#large-error');
  });
});

test('the page is light or dark, as the browser prefers', async () => {
  const backgrounds = await inBoth(async tab => {
    await tab.halfAnswered('How do I look?');
    await tab.page.screenshot({ path: `${SCREENSHOTS}/${tab.name}.png`, fullPage: true });
    return tab.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  });

  assert.notEqual(backgrounds.chromium, backgrounds.firefox);
});
