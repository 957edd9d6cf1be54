package dev.workflowstream.autoconfigure;

import java.lang.annotation.*;
import org.springframework.beans.factory.annotation.Qualifier;

/**
 * Marks the {@code DataSource} bean that streams are stored in, where the app has several.
 *
 * <p>Declare the bean with {@code defaultCandidate = false} to leave Boot's own {@code DataSource} in place. A write
 * joins only a transaction on the marked one.
 */
@Target({ElementType.METHOD, ElementType.TYPE, ElementType.FIELD, ElementType.PARAMETER})
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Qualifier
public @interface WorkflowStreamDataSource {}
