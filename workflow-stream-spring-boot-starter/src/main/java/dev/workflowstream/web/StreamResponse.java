package dev.workflowstream.web;

/**
 * A controller's answer that the starter delivers from a stream, without holding a thread or a connection. Wrap it in a
 * {@code ResponseEntity} to set a status or headers. It can also be the body of a router function's response.
 */
public sealed interface StreamResponse permits SseStream, AiSdkStream {}
