import { DefaultChatTransport } from 'ai';

// The header makes the server send reset-step as a data part. onData then removes the failed step.
export const withRetries = Chat => class extends Chat {
  constructor({ transport = new DefaultChatTransport(), onData, ...options }) {
    const asking = request => ({ ...request, headers: { ...Object.fromEntries(new Headers(request.headers)), 'X-Reset-Step': 'data' } });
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
