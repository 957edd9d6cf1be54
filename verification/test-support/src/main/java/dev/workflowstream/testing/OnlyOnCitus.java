package dev.workflowstream.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.condition.EnabledIf;

/** Runs a test only if {@link TestPostgres} is a Citus cluster. */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@EnabledIf(value = "dev.workflowstream.testing.TestPostgres#isCitus", disabledReason = "It needs a Citus cluster")
public @interface OnlyOnCitus {}
