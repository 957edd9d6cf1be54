package dev.workflowstream;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.reactor.netty.NettyReactiveWebServerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.client.ReactorResourceFactory;

class NettyTest extends HttpAcceptance {

    /** With both on the class path, Boot would choose Tomcat. */
    @Configuration(proxyBeanMethods = false)
    static class Netty {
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
            return resources;
        }
    }

    @Override
    Apps.App start(Apps apps, String... properties) {
        return start(apps, WebApplicationType.REACTIVE, Netty.class, properties);
    }
}
