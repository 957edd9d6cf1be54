package dev.workflowstream.benchmarks.load;

import java.util.Locale;
import org.springframework.util.StringUtils;

/**
 * What serves a load.
 *
 * @param tokens in each answer
 */
public record Setup(Route route, Server server, int tokens, int nodes) {

    public enum Server {
        TOMCAT,
        NETTY;

        public String label() {
            return StringUtils.capitalize(name().toLowerCase(Locale.ROOT));
        }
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

    public String label() {
        Setup usual = of(route, server);
        return route.label
                + (tokens == usual.tokens ? "" : ", answers of %,d tokens".formatted(tokens))
                + (nodes == usual.nodes ? "" : ", on %d nodes".formatted(nodes));
    }

    /** Its name on the command line, such as {@code chat-tomcat-300-1}. */
    public String id() {
        return "%s-%s-%d-%d".formatted(route, server, tokens, nodes).toLowerCase(Locale.ROOT);
    }
}
