package dev.workflowstream.events;

import dev.workflowstream.StreamEndedEvent;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;

/**
 * Marks a bean's {@code void} method that takes a {@link StreamEndedEvent}. It is called for every stream that ends, at
 * least once, on one of the nodes that have it. If it throws, it gets the event again later. Up to four calls run at
 * once on a node, in no promised order.
 *
 * <p>An event counts as handled when the method returns, so do not make it {@code @Async}. It runs outside any
 * transaction unless it is {@code @Transactional}. After a failure the event comes again in 1, 2, 4 and up to 512
 * seconds, and other events go ahead. If the node dies, another gets it after {@code lease-time}.
 *
 * <p>A group's events are stored from its first subscription on any node. The method subscribes before any bean gets
 * the {@code StreamWriter}, provided that the bean's declared type has it. It is called from the end of start-up to the
 * beginning of shutdown, and events from other times wait for another node or the next start. With
 * {@code schema.mode=none} and a database that does not answer, the start goes on, and the method subscribes once the
 * database is there.
 */
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Reflective
public @interface StreamEndedListener {

    /**
     * The name that its events are stored under, which may hold {@code ${...}} placeholders. Each group gets every
     * event, and the methods of one group share them. By default a method has a group of its own, named for the app,
     * the bean and the method. Name it to keep its waiting events when one of those is renamed.
     */
    String group() default "";
}
