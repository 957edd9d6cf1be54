package dev.workflowstream.autoconfigure;

import dev.workflowstream.internal.actuator.StreamGauges;
import dev.workflowstream.internal.actuator.StreamHealthIndicator;
import dev.workflowstream.internal.actuator.StreamTimers;
import dev.workflowstream.internal.actuator.StreamsEndpoint;
import dev.workflowstream.internal.http.DeliveryRegistry;
import dev.workflowstream.internal.notifications.HintListener;
import dev.workflowstream.spi.Measurements;
import dev.workflowstream.spi.MemoryBudget;
import dev.workflowstream.spi.StreamNode;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Adds meters, a health contributor and an endpoint, each if the app has the library for it. */
@AutoConfiguration(after = WorkflowStreamAutoConfiguration.class)
@ConditionalOnBean(StreamNode.class)
public final class WorkflowStreamActuatorAutoConfiguration {

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    @ConditionalOnBooleanProperty(name = "workflow.stream.metrics.enabled", matchIfMissing = true)
    static class Meters {

        @Bean
        @ConditionalOnMissingBean(Measurements.class)
        StreamTimers workflowStreamTimers() {
            return new StreamTimers();
        }

        @Bean
        @ConditionalOnMissingBean
        StreamGauges workflowStreamGauges(
                StreamNode node,
                HintListener listener,
                ObjectProvider<DeliveryRegistry> deliveries,
                ObjectProvider<MemoryBudget.Named> budgets) {
            return new StreamGauges(
                    node, listener, deliveries.getIfUnique(), budgets.stream().toList());
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HealthIndicator.class)
    static class HealthContribution {

        @Bean
        @ConditionalOnEnabledHealthIndicator("workflow-stream")
        @ConditionalOnMissingBean(name = "workflowStreamHealthIndicator")
        StreamHealthIndicator workflowStreamHealthIndicator(StreamNode node) {
            return new StreamHealthIndicator(node);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class Endpoints {

        @Bean
        @ConditionalOnAvailableEndpoint
        @ConditionalOnMissingBean
        StreamsEndpoint workflowStreamEndpoint(StreamNode node) {
            return new StreamsEndpoint(node);
        }
    }
}
