package dev.workflowstream.autoconfigure;

import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamSetupException;
import dev.workflowstream.internal.http.DeliveryRegistry;
import dev.workflowstream.internal.http.MvcConverter;
import dev.workflowstream.internal.http.MvcHandler;
import dev.workflowstream.internal.http.ReactiveDeliveries;
import dev.workflowstream.internal.http.ServletDeliveries;
import dev.workflowstream.internal.http.WebFluxHandler;
import dev.workflowstream.internal.http.WebFluxWriter;
import dev.workflowstream.spi.Measurements;
import dev.workflowstream.spi.Threads;
import dev.workflowstream.spi.web.ReactiveResponses;
import dev.workflowstream.spi.web.ReservedNames;
import dev.workflowstream.spi.web.ServletResponses;
import dev.workflowstream.web.StreamResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.http.converter.HttpMessageConverters;
import org.springframework.web.method.support.HandlerMethodReturnValueHandler;
import org.springframework.web.reactive.HandlerResultHandler;
import org.springframework.web.reactive.config.WebFluxConfigurer;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/**
 * Lets controllers and router functions return a {@link StreamResponse}, from whichever {@link StreamReader} the app
 * has. It opens no route.
 */
@AutoConfiguration(after = WorkflowStreamAutoConfiguration.class)
@ConditionalOnWebApplication
@ConditionalOnBooleanProperty(name = "workflow.stream.enabled", matchIfMissing = true)
@EnableConfigurationProperties(StreamSettings.class)
public final class WorkflowStreamWebAutoConfiguration {

    /** For a slice test, which has no node. */
    @Bean
    @ConditionalOnMissingBean
    Threads workflowStreamWebThreads() {
        return new Threads();
    }

    /** The reader is lazy because a slice test may have none, or add a mock after the conditions are evaluated. */
    @Bean
    @ConditionalOnMissingBean
    DeliveryRegistry workflowStreamDeliveries(
            @Lazy StreamReader reader,
            ObjectProvider<ReservedNames> reserved,
            Threads threads,
            StreamSettings settings,
            ObjectProvider<Measurements> measurements) {
        return new DeliveryRegistry(
                reader,
                reserved.getIfAvailable(() -> ReservedNames.NONE),
                threads,
                settings,
                measurements.getIfUnique(() -> Measurements.NONE));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnBooleanProperty("workflow.stream.durable-streams.enabled")
    @ConditionalOnMissingClass("dev.workflowstream.protocol.DurableStreamsAutoConfiguration")
    @Lazy(false)
    static class MissingProtocol {

        MissingProtocol() {
            throw new StreamSetupException(
                    "workflow.stream.durable-streams.enabled is true, but the protocol is not on the class path.",
                    "Add the dependency dev.workflowstream:workflow-stream-protocol, in the starter's version.",
                    null);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @ConditionalOnClass(WebMvcConfigurer.class)
    static class Mvc {

        @Bean
        @ConditionalOnMissingBean
        ServletResponses workflowStreamServletResponses(DeliveryRegistry deliveries) {
            return new ServletDeliveries(deliveries, HttpServletRequest::isAsyncSupported);
        }

        @Bean
        @ConditionalOnMissingBean(name = "workflowStreamMvcConfigurer")
        WebMvcConfigurer workflowStreamMvcConfigurer(DeliveryRegistry deliveries, ServletResponses responses) {
            MvcConverter converter = new MvcConverter(deliveries, responses);
            return new WebMvcConfigurer() {
                @Override
                public void addReturnValueHandlers(List<HandlerMethodReturnValueHandler> handlers) {
                    handlers.add(new MvcHandler(converter));
                }

                @Override
                public void configureMessageConverters(HttpMessageConverters.ServerBuilder converters) {
                    converters.addCustomConverter(converter);
                }
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    @ConditionalOnClass(HandlerResultHandler.class)
    static class WebFlux {

        @Bean
        @ConditionalOnMissingBean
        ReactiveResponses workflowStreamReactiveResponses(DeliveryRegistry deliveries) {
            return new ReactiveDeliveries(deliveries);
        }

        @Bean
        @ConditionalOnMissingBean
        WebFluxHandler workflowStreamResultHandler(
                DeliveryRegistry deliveries, ObjectProvider<HandlerResultHandler> handlers) {
            return new WebFluxHandler(new WebFluxWriter(deliveries), handlers);
        }

        @Bean
        @ConditionalOnMissingBean(name = "workflowStreamWebFluxConfigurer")
        WebFluxConfigurer workflowStreamWebFluxConfigurer(DeliveryRegistry deliveries) {
            return new WebFluxConfigurer() {
                @Override
                public void configureHttpMessageCodecs(ServerCodecConfigurer codecs) {
                    codecs.customCodecs().register(new WebFluxWriter(deliveries));
                }
            };
        }
    }
}
