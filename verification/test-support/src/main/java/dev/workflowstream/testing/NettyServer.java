package dev.workflowstream.testing;

import java.time.Duration;
import org.springframework.boot.reactor.netty.NettyReactiveWebServerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.http.client.ReactorResourceFactory;

/** The part that puts a reactive app of {@link Apps} on Reactor Netty, whatever else is on the class path. */
public final class NettyServer {

    @Bean
    NettyReactiveWebServerFactory netty(ReactorResourceFactory resources) {
        var factory = new NettyReactiveWebServerFactory();
        factory.setResourceFactory(resources);
        return factory;
    }

    /** Closing an app would otherwise stop the event loops of the others. */
    @Bean
    ReactorResourceFactory ownEventLoops() {
        var resources = new ReactorResourceFactory();
        resources.setUseGlobalResources(false);
        resources.setShutdownQuietPeriod(Duration.ZERO);
        return resources;
    }
}
