package dev.workflowstream.test;

import static org.springframework.test.context.support.TestPropertySourceUtils.INLINED_PROPERTIES_PROPERTY_SOURCE_NAME;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.env.ConfigurableEnvironment;

/**
 * Leaves unbound the app's properties that would lead a migration past the test's database. They cannot be overridden
 * instead, since Boot takes an empty URL for a URL. Without them, a tool uses the app's {@code DataSource}.
 */
final class IgnoredLogins extends AbstractBindHandler {

    private static final List<String> TOOLS = List.of("spring.flyway.", "spring.liquibase.");
    private static final List<String> LOGIN = List.of("url", "user", "password", "driver-class-name");

    /** Spring names the second in a constant that is not public. */
    private static final Set<String> TESTS_OWN =
            Set.of(INLINED_PROPERTIES_PROPERTY_SOURCE_NAME, "Dynamic Test Properties");

    private final ConfigurableEnvironment environment;

    IgnoredLogins(BindHandler parent, ConfigurableEnvironment environment) {
        super(parent);
        this.environment = environment;
    }

    static boolean isSetByTheTest(String property, ConfigurableEnvironment environment) {
        return environment.getPropertySources().stream()
                .anyMatch(source -> TESTS_OWN.contains(source.getName()) && source.containsProperty(property));
    }

    /** The parent hears of the value first, or it would report an unknown property. */
    @Override
    public @Nullable Object onSuccess(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
        Object value = super.onSuccess(name, target, context, result);
        return isIgnored(name.toString()) ? null : value;
    }

    /** A test that gives a tool a URL may mean the app's user and password to go with it. */
    private boolean isIgnored(String property) {
        return TOOLS.stream()
                .anyMatch(tool -> property.startsWith(tool)
                        && LOGIN.contains(property.substring(tool.length()))
                        && !isSetByTheTest(property, environment)
                        && !isSetByTheTest(tool + "url", environment));
    }
}
