package dev.workflowstream.testing;

import org.springframework.context.ConfigurableApplicationContext;

/** A running app of {@link Apps}. */
public record App(ConfigurableApplicationContext context) {

    public <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    public int port() {
        return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    }

    public String url(String path) {
        return "http://127.0.0.1:" + port() + path;
    }

    /** Shuts it down ahead of the others. */
    public void close() {
        context.close();
    }
}
