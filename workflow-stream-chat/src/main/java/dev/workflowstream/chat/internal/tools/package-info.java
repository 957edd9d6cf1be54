/** Runs tools, for any kind of agent, so that none runs twice or without its approval. */
@NullMarked
package dev.workflowstream.chat.internal.tools;

import org.jspecify.annotations.NullMarked;
