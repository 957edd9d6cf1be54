package dev.workflowstream.autoconfigure;

import java.lang.annotation.*;
import org.springframework.beans.factory.annotation.Qualifier;

/** Marks the {@code DataSource} bean that streams are stored in, where the app has several. */
@Target({ElementType.METHOD, ElementType.TYPE, ElementType.FIELD, ElementType.PARAMETER})
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Qualifier
public @interface WorkflowStreamDataSource {}
