/** Meters, health and the endpoint. Not API. */
@NullMarked
package dev.workflowstream.internal.actuator;

import org.jspecify.annotations.NullMarked;
