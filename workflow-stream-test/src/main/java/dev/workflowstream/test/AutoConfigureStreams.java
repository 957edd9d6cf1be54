package dev.workflowstream.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;

/**
 * Gives a slice test or a {@code @SpringBootTest} the real {@code StreamReader} and {@code StreamWriter}. The class
 * gets a context and an empty schema of its own, which its {@code @Nested} classes share. Both are gone when it has
 * run, without a wait for running pipes.
 *
 * <p>The database is an embedded PostgreSQL, unless the test has one: a {@code @ServiceConnection} container, a
 * {@code JdbcConnectionDetails} or {@code DataSource} bean, a {@code jdbc:tc:} URL, or a {@code spring.datasource.url}
 * from the test's own annotations or dynamic properties. Any other URL in the app's configuration is ignored, and so
 * are its URL and login for Flyway and Liquibase.
 *
 * <p>It overrides the app's {@code enabled}, {@code schema.*}, {@code listener.*} and {@code shutdown.drain} properties
 * under {@code workflow.stream}. A test's own {@code properties} still win.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Inherited
@ImportAutoConfiguration
public @interface AutoConfigureStreams {}
