/** The chat load: its answers, the process that offers them, and how each product carries them. */
@NullMarked
package dev.workflowstream.benchmarks.chat;

import org.jspecify.annotations.NullMarked;
