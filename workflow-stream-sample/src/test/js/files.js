import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { histories } from './script.js';
import { APP_URL, OTHER_NODE_URL } from './support.js';

export const IMAGE = { type: 'image/png', name: 'dot.png', bytes: randomBytes(3000) };
export const REPORT = { type: 'application/pdf', name: 'Größe & 日本語 + 1.pdf', bytes: randomBytes(1_200_000) };

/** Resolves to a file part, for sendMessage({ text, files: [part] }). */
export async function uploadTo(chatId, { type, name, bytes }) {
  const url = `${APP_URL}/api/chat/${chatId}/files?filename=${encodeURIComponent(name)}`;
  const response = await fetch(url, { method: 'POST', body: new File([bytes], name, { type }) });
  assert.ok(response.ok);
  return response.json();
}

/** A failed comparison of the bytes themselves would print them all. */
const summary = ({ type, name, bytes }) => [type, name, createHash('sha256').update(bytes).digest('hex')];

/** Asserts that these file parts of the AI SDK are paths of the app, at which the other node gives these files. */
export async function assertDownloads(parts, files) {
  const downloads = parts.map(async ({ url, mediaType, filename }) => {
    assert.match(url, /^\/api\/chat\//);
    const response = await fetch(OTHER_NODE_URL + url);
    assert.deepEqual([response.status, response.headers.get('Content-Type')], [200, mediaType]);
    return summary({ type: mediaType, name: filename, bytes: Buffer.from(await response.arrayBuffer()) });
  });
  assert.deepEqual(await Promise.all(downloads), files.map(summary));
}

/** Asserts which files were in the agent's history, each time that it was asked a question. */
export async function assertAgentRead(prompt, ...turns) {
  const read = (await histories(prompt)).map(history =>
    history
      .flatMap(message => message.parts)
      .filter(part => part.mediaType)
      .map(({ mediaType, name, content }) => summary({ type: mediaType, name, bytes: Buffer.from(content, 'base64') })),
  );
  assert.deepEqual(read, turns.map(files => files.map(summary)));
}
