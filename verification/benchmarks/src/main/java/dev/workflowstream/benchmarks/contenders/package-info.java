/** What is measured: workflow-stream, its peers and the servers that they run on. */
@NullMarked
package dev.workflowstream.benchmarks.contenders;

import org.jspecify.annotations.NullMarked;
