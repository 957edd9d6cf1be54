package dev.workflowstream.benchmarks.load;

import java.util.Locale;

/**
 * What serves a load.
 *
 * @param tokens in each answer
 */
public record Setup(Route route, Server server, int tokens, int nodes) {

    public enum Server {
        TOMCAT,
        NETTY
    }

    /** Answers of 300 tokens, on as few nodes as the route needs. */
    public static Setup of(Route route, Server server) {
        return new Setup(route, server, 300, route == Route.PIPE ? 2 : 1);
    }

    public Setup withTokens(int count) {
        return new Setup(route, server, count, nodes);
    }

    public Setup withNodes(int count) {
        return new Setup(route, server, tokens, count);
    }

    /** Its name on the command line, such as {@code chat-tomcat-300-1}. */
    public String id() {
        return "%s-%s-%d-%d".formatted(route, server, tokens, nodes).toLowerCase(Locale.ROOT);
    }
}
