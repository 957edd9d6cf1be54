import { setTimeout as pause } from 'node:timers/promises';

const RELOADS = 100;
const AT_ONCE = 4;

/**
 * Runs 100 rounds. Each calls `at(moment)` as it comes to each moment of a reload, with an `end` that lets its answer
 * finish and resolves when it has. Half of the rounds end the answer exactly at one moment. The rest let it race, with a
 * head start of 0 to 24 ms.
 */
export async function reloadAroundTheEnd(moments, round) {
  const numbers = Array(RELOADS).keys();
  const worker = async () => {
    for (const number of numbers) {
      const turn = Math.floor(number / 2);
      const exact = number % 2 === 0;
      await round(async (moment, end) => {
        if (moment !== moments[exact ? turn % moments.length : 0]) return;
        const ended = end();
        await (exact ? ended : pause(turn % 25));
      });
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, worker));
}
