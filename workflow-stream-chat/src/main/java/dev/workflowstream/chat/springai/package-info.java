/** Joins a chat to Spring AI, which the app adds to its own dependencies. */
@NullMarked
package dev.workflowstream.chat.springai;

import org.jspecify.annotations.NullMarked;
