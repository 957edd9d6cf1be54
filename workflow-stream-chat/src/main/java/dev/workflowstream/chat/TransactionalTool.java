package dev.workflowstream.chat;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a {@code @Tool} method whose only effects are writes to the chat's database. It runs in a transaction of the app's
 * transaction manager, which also stores its result. So it has happened exactly once if it has a result, and is otherwise
 * rolled back and may run again. Any exception rolls it back.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface TransactionalTool {}
