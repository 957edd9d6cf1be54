package dev.workflowstream.test;

import static org.springframework.test.context.support.TestPropertySourceUtils.INLINED_PROPERTIES_PROPERTY_SOURCE_NAME;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.test.annotation.DirtiesContext.HierarchyMode;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.test.context.TestExecutionListener;

/** Gives each class with {@link AutoConfigureStreams} a context on a new schema, and closes it after the class. */
final class SchemaPerClass implements ContextCustomizerFactory, TestExecutionListener {

    /** The name that was made up. A schema that a test names itself is never dropped. */
    static final String GENERATED = "workflow-stream-test.schema";

    @Override
    public @Nullable ContextCustomizer createContextCustomizer(
            Class<?> testClass, List<ContextConfigurationAttributes> attributes) {
        return isAnnotated(testClass) ? new NewSchema(owner(testClass)) : null;
    }

    /** A cached context would keep its connections and its pipes until the last test had run. */
    @Override
    public void afterTestClass(TestContext context) {
        Class<?> testClass = context.getTestClass();
        if (isAnnotated(testClass) && owner(testClass) == testClass) {
            context.markApplicationContextDirty(HierarchyMode.CURRENT_LEVEL);
        }
    }

    private static boolean isAnnotated(Class<?> testClass) {
        return TestContextAnnotationUtils.hasAnnotation(testClass, AutoConfigureStreams.class);
    }

    private static Class<?> owner(Class<?> testClass) {
        return TestContextAnnotationUtils.searchEnclosingClass(testClass) && isAnnotated(testClass.getEnclosingClass())
                ? owner(testClass.getEnclosingClass())
                : testClass;
    }

    /** The owner is part of the context's cache key. */
    private record NewSchema(Class<?> owner) implements ContextCustomizer {

        /** These come before the app's configuration, and after the test's own properties. */
        @Override
        public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration merged) {
            String schema = "test_" + UUID.randomUUID().toString().replace("-", "");
            var properties = new MapPropertySource(
                    "workflow-stream-test",
                    Map.ofEntries(
                            Map.entry(GENERATED, schema),
                            Map.entry("workflow.stream.enabled", "true"),
                            Map.entry("workflow.stream.schema.name", schema),
                            Map.entry("workflow.stream.schema.mode", "migrate"),
                            Map.entry("workflow.stream.shutdown.drain", "0s"),
                            Map.entry("workflow.stream.listener.url", ""),
                            Map.entry("workflow.stream.listener.username", ""),
                            Map.entry("workflow.stream.listener.password", ""),
                            Map.entry("spring.test.database.replace", "none")));
            MutablePropertySources sources = context.getEnvironment().getPropertySources();
            if (sources.contains(INLINED_PROPERTIES_PROPERTY_SOURCE_NAME)) {
                sources.addAfter(INLINED_PROPERTIES_PROPERTY_SOURCE_NAME, properties);
            } else {
                sources.addFirst(properties);
            }
        }
    }
}
