package dev.workflowstream.chat.internal.http;

import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.RequestPath;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/** The mappings that an app's controllers have among the chat's paths. Spring would let the chat's routes hide them. */
final class AppRoutes {

    /** A controller's mapping. With no methods it takes all. */
    record Mapping(Set<RequestMethod> methods, String pattern) {}

    private record Own(Set<RequestMethod> methods, PathPattern pattern) {}

    private final SingletonSupplier<List<Own>> own;

    /** The mappings are asked for at the first request, since they are made after the routes. */
    AppRoutes(List<Route> routes, Supplier<Stream<Mapping>> mappings) {
        // Not a pattern that only happens to cover a route, such as that of a single-page app.
        List<String> prefixes = routes.stream()
                .map(route -> (route.path() + "/").replaceFirst("[{].*", ""))
                .toList();
        own = SingletonSupplier.of(() -> mappings.get()
                .filter(mapping -> prefixes.stream().anyMatch((mapping.pattern + "/")::startsWith)
                        && !mapping.pattern.contains("*"))
                .map(mapping -> new Own(mapping.methods, PathPatternParser.defaultInstance.parse(mapping.pattern)))
                .toList());
    }

    boolean has(HttpMethod method, RequestPath path) {
        return own.obtain().stream()
                .anyMatch(mapping ->
                        (mapping.methods.isEmpty() || mapping.methods.contains(RequestMethod.resolve(method)))
                                && mapping.pattern.matches(path.pathWithinApplication()));
    }
}
