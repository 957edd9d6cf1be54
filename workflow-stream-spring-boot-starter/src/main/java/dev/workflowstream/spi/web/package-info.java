/**
 * The HTTP half of {@code dev.workflowstream.spi}, with which the chat and the protocol serve their own wire formats. A
 * module turns a request into a {@link Plan}, and gives that to {@link ServletResponses} or {@link ReactiveResponses}.
 * The plan is a whole {@link Reply}, or it has a {@link Framing} that turns chunks into {@link Frames}.
 */
@NullMarked
package dev.workflowstream.spi.web;

import org.jspecify.annotations.NullMarked;
