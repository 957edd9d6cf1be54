/** A chat backend. Declare a {@link dev.workflowstream.chat.Chat} bean to open its routes. */
@NullMarked
package dev.workflowstream.chat;

import org.jspecify.annotations.NullMarked;
