/** Data, timing and reporting. */
@NullMarked
package dev.workflowstream.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
