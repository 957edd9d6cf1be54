import { DefaultChatTransport } from 'ai';

// Asks the server for data in the place of reset-step, and does what that event does in version 7.
export const withRetries = Chat => class extends Chat {
  constructor({ transport = new DefaultChatTransport(), onData, ...options }) {
    const asking = request => ({ ...request, headers: { ...request.headers, 'X-Reset-Step': 'data' } });
    super({
      ...options,
      transport: {
        resumeStreamIsReplay: true,
        sendMessages: request => transport.sendMessages(asking(request)),
        reconnectToStream: request => transport.reconnectToStream(asking(request)),
      },
      onData: data => {
        if (data.type !== 'data-reset-step') return onData?.(data);
        const { parts } = this.activeResponse.state.message;
        parts.length = parts.findLastIndex(part => part.type === 'step-start') + 1;
      },
    });
  }
};
