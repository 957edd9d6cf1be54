/** How the starter starts a node and shares its connections. Apps do not need it, and it may change in any release. */
@NullMarked
package dev.workflowstream.postgres.spi;

import org.jspecify.annotations.NullMarked;
