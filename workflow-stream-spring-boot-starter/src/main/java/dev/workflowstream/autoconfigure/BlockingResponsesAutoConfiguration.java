package dev.workflowstream.autoconfigure;

import dev.workflowstream.internal.http.DeliveryRegistry;
import dev.workflowstream.internal.http.ServletDeliveries;
import dev.workflowstream.spi.web.ServletResponses;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;

/**
 * Serves every stream on its request's thread, for a servlet environment that has no non-blocking output. It applies
 * only where it is imported, which Boot's test annotations for Spring MVC do.
 */
@AutoConfiguration(after = WorkflowStreamWebAutoConfiguration.class)
@ConditionalOnBean(ServletResponses.class)
public final class BlockingResponsesAutoConfiguration {

    @Bean
    @Primary
    ServletResponses workflowStreamBlockingResponses(DeliveryRegistry deliveries) {
        return new ServletDeliveries(deliveries, request -> false);
    }
}
