package dev.workflowstream.protocol;

import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamSetupException;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.autoconfigure.WorkflowStreamWebAutoConfiguration;
import dev.workflowstream.spi.MemoryBudget;
import dev.workflowstream.spi.StreamNode;
import dev.workflowstream.spi.web.ReservedNames;
import dev.workflowstream.spi.web.ServletResponses;
import dev.workflowstream.web.DurableStreamsAuthorizer;
import java.time.Duration;
import java.util.Map;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.StringUtils;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.handler.SimpleUrlHandlerMapping;

/** Serves the Durable Streams protocol, if the app asks for it and says who may use it. */
@AutoConfiguration(after = WorkflowStreamWebAutoConfiguration.class)
@ConditionalOnBooleanProperty("workflow.stream.durable-streams.enabled")
@ConditionalOnBean(StreamWriter.class)
@EnableConfigurationProperties(DurableStreamsProperties.class)
public final class DurableStreamsAutoConfiguration {

    private static final String PREFIX = "workflow.stream.durable-streams.";

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @ConditionalOnClass(HandlerMapping.class)
    @ConditionalOnBean(ServletResponses.class)
    static class Mvc {

        /** Ahead of router functions and controllers, where a catch-all route would take the requests. */
        private static final int ORDER = -2;

        @Bean
        Uploads durableStreamsUploads(DurableStreamsProperties properties, StreamSettings settings) {
            long maxBody = properties.getMaxBodySize().toBytes();
            require(maxBody > 0 && maxBody <= 1 << 30, "max-body-size", "a size from 1B to 1GB");
            return new Uploads(settings, (int) maxBody);
        }

        @Bean
        MemoryBudget.Named durableStreamsMemoryUse(Uploads uploads) {
            return new MemoryBudget.Named("uploads", uploads.budget());
        }

        @Bean
        SimpleUrlHandlerMapping durableStreamsHandlerMapping(
                DurableStreamsProperties properties,
                StreamSettings settings,
                StreamNode node,
                StreamReader reader,
                StreamWriter writer,
                Uploads uploads,
                ServletResponses responses,
                ObjectProvider<ReservedNames> reserved,
                ObjectProvider<DurableStreamsAuthorizer> authorizers) {
            DurableStreamsAuthorizer authorizer = authorizers.getIfAvailable(() -> {
                throw new StreamSetupException(
                        PREFIX + "enabled is true, but nothing says who may read and write streams.",
                        "Define a " + DurableStreamsAuthorizer.class.getName() + " bean.",
                        null);
            });
            String path = pathOf(properties);
            require(isPositive(properties.getLongPollTimeout()), "long-poll-timeout", "a positive duration");
            require(isPositive(properties.getSseDuration()), "sse-duration", "a positive duration");
            ProtocolHandler handler = new ProtocolHandler(
                    path,
                    properties.getAllowedOrigins(),
                    reserved.getIfAvailable(() -> ReservedNames.NONE),
                    authorizer,
                    new ReadRequests(
                            reader,
                            node.pageSlots(),
                            settings,
                            properties.getLongPollTimeout(),
                            properties.getSseDuration()),
                    new WriteRequests(reader, writer, uploads),
                    responses);
            return new SimpleUrlHandlerMapping(Map.of(path + "/**", handler), ORDER);
        }

        @Bean
        FilterRegistrationBean<FormGuard> durableStreamsFormGuard(
                DurableStreamsProperties properties, @Value("${spring.mvc.servlet.path:}") String servletPath) {
            FilterRegistrationBean<FormGuard> registration = new FilterRegistrationBean<>(new FormGuard());
            registration.addUrlPatterns(
                    StringUtils.trimTrailingCharacter(servletPath, '/') + pathOf(properties) + "/*");
            registration.setOrder(FormGuard.ORDER);
            return registration;
        }

        private static String pathOf(DurableStreamsProperties properties) {
            String path = StringUtils.trimTrailingCharacter(properties.getPath().strip(), '/');
            require(path.matches("(/[\\w~-][\\w.~-]*)+"), "path", "a plain path such as /v1/stream");
            return path;
        }

        private static boolean isPositive(Duration duration) {
            return duration.compareTo(Duration.ZERO) > 0;
        }

        private static void require(boolean holds, String property, String wanted) {
            if (!holds) {
                throw new StreamSetupException(PREFIX + property + " is not valid.", "Set it to " + wanted + ".", null);
            }
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    static class WebFlux {

        WebFlux() {
            throw new StreamSetupException(
                    "The Durable Streams protocol is served on Spring MVC only, and this app runs on WebFlux.",
                    "Remove " + PREFIX + "enabled, or serve the protocol from a Spring MVC app on the same schema.",
                    null);
        }
    }
}
