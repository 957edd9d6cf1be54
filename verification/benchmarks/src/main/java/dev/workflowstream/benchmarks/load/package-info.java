/** Many answers at once, from a model in the nodes to HTTP clients in the benchmark's own process. */
@NullMarked
package dev.workflowstream.benchmarks.load;

import org.jspecify.annotations.NullMarked;
