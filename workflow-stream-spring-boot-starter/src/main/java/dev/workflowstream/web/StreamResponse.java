package dev.workflowstream.web;

/**
 * A controller's answer that the starter delivers from a stream, without holding a thread or a connection. Wrap it in a
 * {@code ResponseEntity} to add headers.
 */
public sealed interface StreamResponse permits SseStream, AiSdkStream {}
