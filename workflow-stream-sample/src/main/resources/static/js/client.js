// The chat module's client, which its jar serves. It does all the talking to the chat's routes.
import * as client from '../workflow-stream/chat.js';

export { newId, runningAnswer } from '../workflow-stream/chat.js';

/** Relative, so that the page works under any path. An app with users gives its CSRF token here, in `headers`. */
const SERVER = { api: 'api/chat' };

export const liveChat = id => new client.LiveChat(id, SERVER);

export const listChats = page => client.listChats({ ...SERVER, ...page });
