/** What a Spring MVC or WebFlux controller returns to serve a stream. */
@NullMarked
package dev.workflowstream.web;

import org.jspecify.annotations.NullMarked;
