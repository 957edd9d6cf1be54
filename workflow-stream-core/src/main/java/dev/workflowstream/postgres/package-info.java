/** Streams from a plain {@code DataSource}, without Spring Boot. */
@NullMarked
package dev.workflowstream.postgres;

import org.jspecify.annotations.NullMarked;
