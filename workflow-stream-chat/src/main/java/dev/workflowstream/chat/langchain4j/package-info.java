/** Joins a chat to LangChain4j, which the app adds to its own dependencies. */
@NullMarked
package dev.workflowstream.chat.langchain4j;

import org.jspecify.annotations.NullMarked;
