/** The measurements, one family in each file. */
@NullMarked
package dev.workflowstream.benchmarks.scenarios;

import org.jspecify.annotations.NullMarked;
