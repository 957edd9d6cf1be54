// Carries answers through @workflow/world-postgres. A line of input opens a stream, adds a token or ends the stream;
// a line of output is a token or an end that the stream's follower got.
import { createInterface } from 'node:readline';
import { startStreamer } from './world.js';

const streamer = await startStreamer();
const answers = new Map();
const decoder = new TextDecoder();

async function follow(stream) {
  for await (const chunk of await streamer.readFromStream(stream, 0)) {
    console.log(JSON.stringify({ stream, token: decoder.decode(chunk) }));
  }
  console.log(JSON.stringify({ stream }));
}

// Tokens that come during a write go together in the next.
async function flush(stream, answer) {
  answer.writing = true;
  while (answer.tokens.length > 0) {
    await streamer.writeToStreamMulti(stream, answer.run, answer.tokens.splice(0));
  }
  answer.writing = false;
  if (answer.ended) {
    answers.delete(stream);
    await streamer.closeStream(stream, answer.run);
  }
}

console.log('{}');
for await (const line of createInterface({ input: process.stdin })) {
  const { stream, run, token } = JSON.parse(line);
  if (run) {
    answers.set(stream, { run, tokens: [] });
    follow(stream);
    continue;
  }
  const answer = answers.get(stream);
  if (token) answer.tokens.push(token);
  else answer.ended = true;
  if (!answer.writing) flush(stream, answer);
}
process.exit();
