/** What a request does to a chat, and how an answer is produced. */
@NullMarked
package dev.workflowstream.chat.internal.answering;

import org.jspecify.annotations.NullMarked;
