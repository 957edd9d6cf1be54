/** The benchmark's command. */
@NullMarked
package dev.workflowstream.benchmarks;

import org.jspecify.annotations.NullMarked;
