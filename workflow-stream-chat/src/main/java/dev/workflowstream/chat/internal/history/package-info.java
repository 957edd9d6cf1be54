/** How a chat is stored, and how parts become messages. */
@NullMarked
package dev.workflowstream.chat.internal.history;

import org.jspecify.annotations.NullMarked;
