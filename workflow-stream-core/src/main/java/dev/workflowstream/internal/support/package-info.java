/** Threads, deadlines and measurements that every other package uses. Not API. */
@NullMarked
package dev.workflowstream.internal.support;

import org.jspecify.annotations.NullMarked;
