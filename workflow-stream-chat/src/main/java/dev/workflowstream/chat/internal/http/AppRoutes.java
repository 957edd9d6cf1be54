package dev.workflowstream.chat.internal.http;

import java.util.List;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPatternParser;

/** Finds the mappings that an app's controllers have among the chat's paths. Spring would let the chat's routes hide them. */
final class AppRoutes {

    private AppRoutes() {}

    /** Whether an app's pattern is a route's, or a case of it. A wider one, as a single-page app has, is not. */
    static boolean isAmong(List<Route> routes, String pattern) {
        return !pattern.contains("*")
                && routes.stream()
                        .anyMatch(route -> PathPatternParser.defaultInstance
                                .parse(route.path())
                                .matches(PathContainer.parsePath(pattern.replace("%", "%25"))));
    }
}
