/** The chat's beans. */
@NullMarked
package dev.workflowstream.chat.autoconfigure;

import org.jspecify.annotations.NullMarked;
