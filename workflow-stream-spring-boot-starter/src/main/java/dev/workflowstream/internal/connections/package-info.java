/** Connections to the app's database from outside its pool. Not API. */
@NullMarked
package dev.workflowstream.internal.connections;

import org.jspecify.annotations.NullMarked;
