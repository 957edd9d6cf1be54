/**
 * All that this project's modules may use of each other, apart from the API. Apps do not need it, and it may change in
 * any release. Its HTTP half is {@code dev.workflowstream.spi.web}, which is in the starter because it needs Spring Web.
 *
 * <ul>
 *   <li>The starter drives a node: {@link Postgres} starts a {@link StreamNode} on {@link Pools}. The node reports to
 *       {@link Measurements}, takes {@link Hints} and offers {@link EndedEvents}.
 *   <li>The chat keeps its rows beside the streams, through {@link Tables}.
 *   <li>Every module shares the node's threads and limits: {@link Threads}, {@link Job}, {@link Deadline}, {@link
 *       MemoryBudget}, {@link PageSlots} and {@link InputRules}.
 * </ul>
 */
@NullMarked
package dev.workflowstream.spi;

import org.jspecify.annotations.NullMarked;
