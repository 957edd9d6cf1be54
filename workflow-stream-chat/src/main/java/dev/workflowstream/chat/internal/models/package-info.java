/** What the adapters for Spring AI and LangChain4j share: the prompt's rules, the tool loop, and how a call ends. */
@NullMarked
package dev.workflowstream.chat.internal.models;

import org.jspecify.annotations.NullMarked;
