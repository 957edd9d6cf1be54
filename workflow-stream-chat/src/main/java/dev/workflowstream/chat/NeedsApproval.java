package dev.workflowstream.chat;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a {@code @Tool} method that runs only after a person has approved the call. The answer ends at the request, and
 * goes on after the decision. Spring AI's {@code @Tool(requiresConfirmation = true)} does the same.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface NeedsApproval {}
